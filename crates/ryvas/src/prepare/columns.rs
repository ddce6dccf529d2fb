//! Which columns of a table are features, and of what type.

use ryvas_core::{Error, Result, require};
use ryvas_io::{Kind, Table};
use ryvas_metrics::Metric;
use serde::Serialize;

use crate::input::Data;
use crate::methods::Takes;
use crate::{Input, Recipe};

/// A column that comes back in the output but is not a feature.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Carried {
    /// Its name.
    pub column: String,
    /// Why it is no feature, unless the recipe said so.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<&'static str>,
}

/// The use of each column of the input's table.
#[derive(Default)]
pub(crate) struct Columns {
    pub(crate) features: Vec<usize>,
    /// The type of every column, after `types`.
    pub(crate) kinds: Vec<Kind>,
    pub(crate) carried: Vec<Carried>,
    pub(crate) id: Option<usize>,
    pub(crate) weights: Option<usize>,
    pub(crate) within: Option<usize>,
    pub(crate) text: Option<usize>,
}

const NAMES_ROWS: &str = "names the rows";
const FREE_TEXT: &str = "free text, for --text";

impl Columns {
    pub(super) fn choose(input: &Input<'_>, recipe: &Recipe, notices: &mut Vec<String>) -> Result<Self> {
        let preparation = &recipe.preparation;
        let find = |option, name: &Option<String>| {
            name.as_ref().map(|name| input.table_for(option)?.find(name)).transpose()
        };
        let mut columns = Self {
            id: find("id", &preparation.id)?,
            weights: find("weights", &preparation.weights)?,
            within: find("within", &preparation.within)?,
            text: find("text", &preparation.text)?,
            ..Self::default()
        };
        let Some(table) = input.table() else {
            require(preparation.types.is_empty(), "types", "needs a table, and the input is not one")?;
            return Ok(columns);
        };
        columns.kinds = (0..table.width()).map(|column| table.kind(column)).collect();
        for forced in &preparation.types {
            columns.kinds[table.find(&forced.column)?] = forced.kind;
        }
        if !matches!(input.data, Data::Table) {
            return Ok(columns);
        }
        let reasons = columns.choose_features(table, recipe)?;
        let first_with = |reason| reasons.iter().position(|found| *found == Some(reason));
        columns.id = columns.id.or(first_with(NAMES_ROWS));
        if columns.features.is_empty() && columns.text.is_none() {
            let is_text = |&column: &usize| reasons[column].is_some() && columns.kinds[column] == Kind::Text;
            match (0..table.width()).filter(is_text).collect::<Vec<_>>()[..] {
                [only] => columns.text = Some(only),
                _ => {
                    return Err(input.fault(
                        "no column is left to cluster; name some with --columns, or one with --text",
                    ));
                }
            }
            columns.id = columns.id.filter(|&id| Some(id) != columns.text);
        }
        let is_used =
            |column| columns.features.contains(&column) || Some(column) == columns.text_as_features();
        let is_whole = columns.features.len() == table.width();
        let carried = (0..table.width()).filter(|&column| !is_whole && !is_used(column));
        columns.carried =
            carried.map(|at| Carried { column: table.name(at).into(), reason: reasons[at] }).collect();
        if recipe.metric == Some(Metric::Haversine) {
            columns
                .order_places(table, preparation.columns.is_empty(), notices)
                .map_err(|problem| input.fault(problem))?;
        }
        Ok(columns)
    }

    /// Fills in the features. Gives each column's reason, if it was passed over without the recipe saying so.
    fn choose_features(&mut self, table: &Table, recipe: &Recipe) -> Result<Vec<Option<&'static str>>> {
        let preparation = &recipe.preparation;
        let find_all =
            |names: &[String]| names.iter().map(|name| table.find(name)).collect::<Result<Vec<_>>>();
        let (named, mut taken) = (find_all(&preparation.columns)?, find_all(&preparation.ignore)?);
        let mut reasons = vec![None; table.width()];
        if !named.is_empty() || self.text.is_some() {
            self.features = named.into_iter().filter(|column| !taken.contains(column)).collect();
            let mut seen = vec![false; table.width()];
            if let Some(&twice) =
                self.features.iter().find(|&&column| std::mem::replace(&mut seen[column], true))
            {
                return Err(Error::parameter("columns", format!("names {} twice", table.name(twice))));
            }
            if let (&[only], None) = (&self.features[..], self.text)
                && self.kinds[only] == Kind::Text
            {
                self.text = self.features.pop();
            }
            return Ok(reasons);
        }
        taken.extend([self.id, self.weights, self.within].into_iter().flatten());
        taken
            .extend(preparation.conditions.iter().filter_map(|condition| table.find(&condition.column).ok()));
        taken.extend(recipe.method.label_columns().filter_map(|name| table.find(name).ok()));
        let forced: Vec<_> =
            preparation.types.iter().filter_map(|forced| table.find(&forced.column).ok()).collect();
        let earlier = earlier_results(table);
        for column in (0..table.width()).filter(|column| !taken.contains(column)) {
            reasons[column] = match self.kinds[column] {
                Kind::Empty => Some("empty"),
                kind if forced.contains(&column) && kind != Kind::Text => None,
                _ if earlier[column] => Some("from an earlier run"),
                Kind::Date => Some("dates"),
                Kind::Text => Some(FREE_TEXT),
                _ if table.width() > 1 && table.names_rows(column)? => Some(NAMES_ROWS),
                _ => None,
            };
            self.features.extend(reasons[column].is_none().then_some(column));
        }
        // Of texts to compare, a column of categories beside them is more likely their class than their content.
        let free_text: Vec<_> =
            (0..table.width()).filter(|&at| reasons[at].is_some() && self.kinds[at] == Kind::Text).collect();
        if let (Takes::Sets, &[only]) = (recipe.method.traits().takes, &free_text[..]) {
            self.features.clear();
            self.text = Some(only);
        }
        Ok(reasons)
    }

    /// The features that are latitude and longitude by their names.
    fn places(&self, table: &Table) -> (Option<usize>, Option<usize>) {
        let named = |names: &[&str]| {
            let is_named =
                |&column: &usize| names.iter().any(|name| table.name(column).eq_ignore_ascii_case(name));
            self.features.iter().copied().find(is_named)
        };
        (named(&["lat", "latitude"]), named(&["lon", "lng", "long", "longitude"]))
    }

    /// Whether the features are a latitude and a longitude, and nothing else.
    pub(crate) fn has_places(&self, input: &Input<'_>) -> bool {
        self.features.len() == 2
            && input.table().is_some_and(|table| matches!(self.places(table), (Some(_), Some(_))))
    }

    /// Finds latitude and longitude by name, or checks the order in which they were given.
    fn order_places(
        &mut self,
        table: &Table,
        may_choose: bool,
        notices: &mut Vec<String>,
    ) -> Result<(), String> {
        match self.places(table) {
            (Some(north), Some(east)) if may_choose => {
                if self.features != [north, east] {
                    notices.push(format!(
                        "haversine uses the columns {} and {}",
                        table.name(north),
                        table.name(east)
                    ));
                }
                let others = self.features.iter().filter(|&&column| column != north && column != east);
                self.carried.extend(
                    others.map(|&column| Carried { column: table.name(column).into(), reason: None }),
                );
                self.features = vec![north, east];
                Ok(())
            }
            (Some(north), Some(east)) if self.features == [east, north] => Err(format!(
                "haversine takes the latitude first; are the columns swapped? Use --columns {},{}",
                table.name(north),
                table.name(east)
            )),
            _ => Ok(()),
        }
    }

    /// The text column, if the rows are to be compared by it.
    pub(crate) fn text_as_features(&self) -> Option<usize> {
        self.text.filter(|_| self.features.is_empty())
    }
}

/// Marks the columns that an earlier run added. `density` or `strength` may well be measurements, so those
/// count only where ryvas puts them: right after a column of clusters.
fn earlier_results(table: &Table) -> Vec<bool> {
    let mut follows_result = false;
    let is_result = |column| {
        let name = table.name(column);
        let stem =
            name.rsplit_once('_').filter(|(_, run)| run.parse::<u32>().is_ok()).map_or(name, |parts| parts.0);
        follows_result = match stem {
            "cluster" | "silhouette" => true,
            "role" | "strength" | "outlier_score" | "density" | "scaled_density" | "part" => follows_result,
            _ => false,
        };
        follows_result
    };
    (0..table.width()).map(is_result).collect()
}
