//! The order in which blocks meet. Each pair of blocks meets once and serves both. Near blocks go first, so that
//! limits are tight by the time the many far ones come.

use std::ops::Range;

use rayon::prelude::*;
use ryvas_core::{Control, Result};
use ryvas_metrics::screen::{CLOSED, Candidate, Columns, Gate};

use super::Scan;

/// The blocks that each block meets ahead of the rest, besides itself.
const NEAR_BLOCKS: usize = 5;

/// The rows between two readings of the limits while a block meets itself, and limits fall fastest.
const FIRST_ROWS: usize = 32;

/// What a scan computes from the pairs that pass the screen. Its result must not depend on their order.
pub(super) trait Reducer: Sync {
    /// Whether pairs with equal [tags](Reducer::tag) are of no interest.
    const HAS_TAGS: bool = false;

    /// The measure beyond which a position needs no pair. It may only fall.
    fn limit(&self, position: usize) -> f64;

    fn tag(&self, position: usize) -> u32 {
        position as u32
    }

    /// Takes pairs between one block of rows and one block of columns.
    fn take(&self, pairs: &mut [Candidate]) -> Result<()>;
}

impl Scan<'_> {
    pub(super) fn join<R: Reducer>(&self, reducer: &R, name: &'static str, control: &Control) -> Result<()> {
        let layout = self.screen.layout();
        let (targets, queries) = (layout.sets[0].clone(), layout.sets[layout.sets.len() - 1].clone());
        let is_self_join = targets == queries;
        let rows_of = |column: usize| if is_self_join { 0..column } else { queries.clone() };
        let total = targets.clone().map(|column| rows_of(column).len()).sum::<usize>();
        let stage = control.stage(name, total + if is_self_join { targets.len() } else { 0 });

        if is_self_join {
            targets.clone().into_par_iter().with_max_len(1).try_for_each(|block| {
                Meeting::new(self, reducer, block).run(block, control).and_then(|()| stage.advance(1))
            })?;
        }
        let near = self.near_pairs(&targets, &queries);
        near.par_chunk_by(|a, b| a.0 == b.0).flat_map(|pairs| pairs.par_chunks(16)).try_for_each(
            |pairs| {
                let mut meeting = Meeting::new(self, reducer, pairs[0].0);
                pairs.iter().try_for_each(|pair| meeting.run(pair.1, control).and_then(|()| stage.advance(1)))
            },
        )?;

        let widest =
            |span: &Range<usize>| span.clone().map(|position| reducer.limit(position)).fold(CLOSED, f64::max);
        let reaches: Vec<f64> = layout.blocks.par_iter().map(widest).collect();
        let run_length = total.div_ceil(16 * rayon::current_num_threads()).max(1);
        let runs = |column: usize| {
            let rows = rows_of(column);
            rows.clone()
                .step_by(run_length)
                .map(move |first| (column, first..rows.end.min(first + run_length)))
        };
        let tasks: Vec<_> = targets.rev().flat_map(runs).collect();
        tasks.into_par_iter().with_max_len(1).try_for_each(|(column, rows)| {
            let mut meeting = None;
            for row in rows.rev().filter(|&row| near.binary_search(&(column, row)).is_err()) {
                let gap =
                    self.screen.apart(row, column) - self.screen.radius(row) - self.screen.radius(column);
                if gap.max(0.0) <= reaches[row].max(reaches[column]) {
                    meeting.get_or_insert_with(|| Meeting::new(self, reducer, column)).run(row, control)?;
                }
                stage.advance(1)?;
            }
            Ok(())
        })?;
        self.space.check()
    }

    /// Each query block with its nearest target blocks, as sorted (columns, rows).
    fn near_pairs(&self, targets: &Range<usize>, queries: &Range<usize>) -> Vec<(usize, usize)> {
        let near_to = |query: usize| {
            let others = targets.clone().filter(|&target| target != query && !self.is_exact);
            let mut others: Vec<_> =
                others.map(|target| (self.screen.apart(query, target).to_bits(), target)).collect();
            if others.len() > NEAR_BLOCKS {
                others.select_nth_unstable(NEAR_BLOCKS);
            }
            let pair = move |(_, target): (u64, usize)| match targets == queries {
                true => (target.max(query), target.min(query)),
                false => (target, query),
            };
            others.into_iter().take(NEAR_BLOCKS).map(pair)
        };
        let mut pairs: Vec<_> = queries.clone().into_par_iter().flat_map_iter(near_to).collect();
        pairs.sort_unstable();
        pairs.dedup();
        pairs
    }
}

/// One block of columns, meeting blocks of rows.
struct Meeting<'s, R> {
    scan: &'s Scan<'s>,
    reducer: &'s R,
    block: usize,
    columns: Box<dyn Columns + 's>,
    sides: [Side; 2],
    passed: Vec<Candidate>,
}

/// The limits and tags of some positions, as they were when last read.
#[derive(Default)]
struct Side {
    limits: Vec<f64>,
    tags: Vec<u32>,
}

impl Side {
    fn read<R: Reducer>(&mut self, reducer: &R, span: Range<usize>) {
        self.limits.clear();
        self.limits.extend(span.clone().map(|position| reducer.limit(position)));
        self.tags.clear();
        if R::HAS_TAGS {
            self.tags.extend(span.map(|position| reducer.tag(position)));
        }
    }
}

impl<'s, R: Reducer> Meeting<'s, R> {
    fn new(scan: &'s Scan<'s>, reducer: &'s R, block: usize) -> Self {
        Self {
            scan,
            reducer,
            block,
            columns: scan.screen.columns(block),
            sides: Default::default(),
            passed: Vec::new(),
        }
    }

    fn run(&mut self, row_block: usize, control: &Control) -> Result<()> {
        let blocks = &self.scan.screen.layout().blocks;
        let step = if row_block == self.block { FIRST_ROWS } else { self.scan.screen.rows_at_once() };
        let [row_side, column_side] = &mut self.sides;
        for first in blocks[row_block].clone().step_by(step) {
            control.check()?;
            let rows = first..blocks[row_block].end.min(first + step);
            row_side.read(self.reducer, rows.clone());
            column_side.read(self.reducer, blocks[self.block].clone());
            if R::HAS_TAGS
                && row_side.tags.iter().chain(&column_side.tags).all(|&tag| tag == row_side.tags[0])
            {
                continue;
            }
            let tags = R::HAS_TAGS.then_some((&row_side.tags[..], &column_side.tags[..]));
            let gate = Gate {
                row_block,
                rows,
                row_limits: &row_side.limits,
                column_limits: &column_side.limits,
                tags,
            };
            self.passed.clear();
            self.columns.screen(&gate, &mut self.passed);
            if !self.passed.is_empty() {
                self.reducer.take(&mut self.passed)?;
            }
        }
        Ok(())
    }
}
