use crate::{Error, Result};

mod cut;

/// One step of a [`Dendrogram`]: a row of SciPy's linkage matrix.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Merge {
    /// One node. With n leaves, node `n + i` is the result of merge `i`.
    pub left: u32,
    /// The other node.
    pub right: u32,
    /// The distance at which they merge.
    pub height: f64,
    /// The number of leaves under both.
    pub size: u32,
}

/// The n − 1 merges that join n leaves, in the order in which they were made.
///
/// A forest's roots are joined by further merges at one height above all others.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(remote = "Self"))]
pub struct Dendrogram {
    merges: Vec<Merge>,
    trees: usize,
}

crate::checked_serde!(Dendrogram);

impl Dendrogram {
    /// A whole tree, with one leaf more than it has merges.
    pub fn new(merges: Vec<Merge>) -> Result<Self> {
        Self { merges, trees: 1 }.checked()
    }

    /// A tree or forest from `(node, node, height)` merges. Roots that remain are joined at twice the
    /// greatest height, or at 1 if that is 0.
    pub fn from_merges(leaves: usize, steps: impl IntoIterator<Item = (u32, u32, f64)>) -> Result<Self> {
        if leaves == 0 {
            return Err(Error::input("a tree needs at least one row"));
        }
        let mut merges = Vec::with_capacity(leaves - 1);
        let push = |merges: &mut Vec<Merge>, (a, b, height): (u32, u32, f64)| {
            let size = |node: u32| {
                (node as usize).checked_sub(leaves).and_then(|at| merges.get(at)).map_or(1, |m| m.size)
            };
            merges.push(Merge {
                left: a.min(b),
                right: a.max(b),
                height,
                size: size(a).saturating_add(size(b)),
            });
        };
        steps.into_iter().for_each(|step| push(&mut merges, step));
        let is_merged = check_merges(leaves, &merges)?;
        let roots: Vec<u32> =
            (0..).zip(is_merged).filter(|(_, is_merged)| !is_merged).map(|(node, _)| node).collect();
        let top = merges.iter().fold(0.0, |top: f64, merge| top.max(merge.height));
        let height = if top > 0.0 { (2.0 * top).min(f64::MAX) } else { 1.0 };
        let mut joined = roots[0];
        for &root in &roots[1..] {
            push(&mut merges, (joined, root, height));
            joined = (leaves + merges.len() - 1) as u32;
        }
        Ok(Self { merges, trees: roots.len() })
    }

    fn checked(self) -> Result<Self> {
        check_merges(self.leaves(), &self.merges)?;
        if !(1..=self.leaves()).contains(&self.trees) {
            return Err(Error::input(format!("{} leaves cannot make {} trees", self.leaves(), self.trees)));
        }
        Ok(self)
    }

    /// The number of leaves.
    pub fn leaves(&self) -> usize {
        self.merges.len() + 1
    }

    /// The number of separate trees: more than 1 in a forest.
    pub fn trees(&self) -> usize {
        self.trees
    }

    /// All merges, those that join a forest's roots last.
    pub fn merges(&self) -> &[Merge] {
        &self.merges
    }

    /// The merges that the data called for, without those that join a forest's roots.
    pub fn real_merges(&self) -> &[Merge] {
        &self.merges[..self.leaves() - self.trees]
    }

    /// The top node.
    pub fn root(&self) -> u32 {
        2 * self.merges.len() as u32
    }

    /// The merge that made `node`, unless it is a leaf.
    pub fn merge_of(&self, node: u32) -> Option<&Merge> {
        self.merges.get((node as usize).checked_sub(self.leaves())?)
    }

    /// The leaves from left to right, as a drawing shows them.
    pub fn leaf_order(&self) -> Vec<u32> {
        let (mut order, mut pending) = (Vec::with_capacity(self.leaves()), vec![self.root()]);
        while let Some(node) = pending.pop() {
            match self.merge_of(node) {
                Some(merge) => pending.extend([merge.right, merge.left]),
                None => order.push(node),
            }
        }
        order
    }

    /// The numbers of the merges that are lower than the one before.
    pub fn inversions(&self) -> Vec<usize> {
        (1..self.merges.len()).filter(|&at| self.merges[at].height < self.merges[at - 1].height).collect()
    }
}

/// Checks that the merges make a forest. Gives, for each node, whether it was merged into another.
fn check_merges(leaves: usize, merges: &[Merge]) -> Result<Vec<bool>> {
    crate::error::check_row_count(leaves)?;
    let mut is_merged = vec![false; leaves + merges.len()];
    for (at, merge) in merges.iter().enumerate() {
        let fault = |problem: String| Err(Error::input(format!("merge {at} of the tree {problem}")));
        let mut size = 0;
        for node in [merge.left as usize, merge.right as usize] {
            if node >= leaves + at || std::mem::replace(&mut is_merged[node], true) {
                return fault(format!("uses node {node}, which does not exist yet or is merged already"));
            }
            size += node.checked_sub(leaves).map_or(1, |earlier| merges[earlier].size);
        }
        if size != merge.size {
            return fault(format!("claims {} rows but has {size}", merge.size));
        }
        if !(0.0..f64::INFINITY).contains(&merge.height) {
            return fault(format!("has the height {}", merge.height));
        }
    }
    Ok(is_merged)
}
