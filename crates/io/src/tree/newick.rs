//! Newick trees, written and read without recursion. A branch is as long as the difference of its ends' heights.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

use ryvas_core::{Dendrogram, Error, Result};

use super::Tree;
use crate::{Cell, Strings};

const PUNCTUATION: [char; 8] = ['(', ')', '[', ']', '\'', ':', ';', ','];

pub(super) fn format(tree: &Dendrogram, names: Option<&Strings>) -> String {
    enum Step {
        Node(u32, Option<f64>),
        Comma,
        Close(Option<f64>),
    }
    let height = |node: u32| tree.merge_of(node).map_or(0.0, |merge| merge.height);
    let (mut text, mut steps) = (String::new(), vec![Step::Node(tree.root(), None)]);
    while let Some(step) = steps.pop() {
        let (mark, length) = match step {
            Step::Comma => (",", None),
            Step::Close(length) => (")", length),
            Step::Node(node, length) => match tree.merge_of(node) {
                Some(merge) => {
                    let child = |child: u32| Step::Node(child, Some(merge.height - height(child)));
                    steps.extend([Step::Close(length), child(merge.right), Step::Comma, child(merge.left)]);
                    ("(", None)
                }
                None => {
                    match names {
                        Some(names) => write_name(names.get(node as usize), &mut text),
                        None => Cell::from(node).write(&mut text),
                    }
                    ("", length)
                }
            },
        };
        text.push_str(mark);
        if let Some(length) = length {
            text.push(':');
            Cell::Float(length).write(&mut text);
        }
    }
    text + ";\n"
}

fn write_name(name: &str, text: &mut String) {
    // Outside quotes an underscore stands for a space.
    if !name.is_empty() && name.chars().all(|it| it.is_alphanumeric() || matches!(it, '.' | '-')) {
        text.push_str(name);
    } else {
        text.extend(["'", &name.replace('\'', "''"), "'"]);
    }
}

/// A subtree that has been read.
#[derive(Clone, Copy)]
struct Node {
    /// The number of a leaf, or of a join.
    id: Id,
    /// The height of the node's parent, by the node's own and its branch.
    top: f64,
}

#[derive(Clone, Copy)]
enum Id {
    Leaf(usize),
    Join(usize),
}

struct Parser<'a> {
    whole: &'a str,
    rest: &'a str,
}

impl<'a> Parser<'a> {
    fn fault(&self, problem: &str) -> Error {
        Error::input(format!("byte {} of the Newick tree: {problem}", self.whole.len() - self.rest.len() + 1))
    }

    /// Skips white space and comments in square brackets.
    fn skip(&mut self) {
        self.rest = self.rest.trim_start();
        while let Some((_, after)) = self.rest.strip_prefix('[').and_then(|comment| comment.split_once(']')) {
            self.rest = after.trim_start();
        }
    }

    fn take(&mut self, mark: char) -> bool {
        self.skip();
        self.rest.strip_prefix(mark).map(|rest| self.rest = rest).is_some()
    }

    fn name(&mut self) -> Result<Cow<'a, str>> {
        if !self.take('\'') {
            let (name, rest) = self.rest.split_at(self.rest.find(PUNCTUATION).unwrap_or(self.rest.len()));
            self.rest = rest;
            return Ok(if name.contains('_') {
                name.trim().replace('_', " ").into()
            } else {
                name.trim().into()
            });
        }
        let mut name = String::new();
        loop {
            let (part, rest) =
                self.rest.split_once('\'').ok_or_else(|| self.fault("a quote is never closed"))?;
            name.push_str(part);
            self.rest = rest.strip_prefix('\'').unwrap_or(rest);
            if !rest.starts_with('\'') {
                return Ok(name.into());
            }
            name.push('\'');
        }
    }

    /// The length of the branch above a node; 1 where the tree gives none.
    fn length(&mut self) -> Result<f64> {
        if !self.take(':') {
            return Ok(1.0);
        }
        let length = self.name()?.parse().ok().filter(|length: &f64| length.is_finite());
        length.ok_or_else(|| self.fault("the length of a branch is not a number"))
    }
}

/// Reads one tree. A node is as high as its farthest leaf, and one of several children is several merges.
pub(super) fn parse(text: &str) -> Result<Tree> {
    let mut parser = Parser { whole: text, rest: text };
    let (mut names, mut joins) = (Strings::default(), Vec::new());
    // The children so far of each open bracket, and where each bracket's start.
    let (mut children, mut brackets) = (Vec::<Node>::new(), Vec::new());
    loop {
        while parser.take('(') {
            brackets.push(children.len());
        }
        names.push(&parser.name()?);
        children.push(Node { id: Id::Leaf(names.len() - 1), top: parser.length()? });
        while parser.take(')') {
            let first =
                brackets.pop().ok_or_else(|| parser.fault("a bracket closes that was never opened"))?;
            let height = children[first..].iter().fold(0.0, |height: f64, child| height.max(child.top));
            let mut id = children[first].id;
            for child in children.drain(first..).skip(1) {
                joins.push((id, child.id, height));
                id = Id::Join(joins.len() - 1);
            }
            parser.name()?;
            children.push(Node { id, top: height + parser.length()? });
        }
        if brackets.is_empty() || !parser.take(',') {
            break;
        }
    }
    if !brackets.is_empty() || !parser.take(';') || !parser.rest.trim().is_empty() {
        return Err(parser.fault("it should be one tree with closed brackets and then a semicolon"));
    }
    assemble(names, &joins)
}

/// Numbers the leaves by their names, if those are row numbers, and the merges from the lowest up.
fn assemble(names: Strings, joins: &[(Id, Id, f64)]) -> Result<Tree> {
    let leaves = names.len();
    let mut is_taken = vec![false; leaves];
    let row = |name: &str| {
        let row: u32 = name.parse().ok().filter(|_| name == "0" || !name.starts_with(['0', '+']))?;
        (!std::mem::replace(is_taken.get_mut(row as usize)?, true)).then_some(row)
    };
    let rows: Option<Vec<u32>> = names.iter().map(row).collect();

    let (mut parents, mut waiting) = (vec![None; joins.len()], vec![0; joins.len()]);
    for (join, &(left, right, _)) in joins.iter().enumerate() {
        for child in [left, right] {
            if let Id::Join(child) = child {
                (parents[child], waiting[join]) = (Some(join), waiting[join] + 1);
            }
        }
    }
    // Heights are at least 0, so they order as their bits do.
    let entry = |join: usize| Reverse(((joins[join].2 + 0.0).to_bits(), join));
    let mut ready: BinaryHeap<_> = (0..joins.len()).filter(|&join| waiting[join] == 0).map(entry).collect();
    let (mut nodes, mut steps) = (vec![0; joins.len()], Vec::with_capacity(joins.len()));
    while let Some(Reverse((_, join))) = ready.pop() {
        let node = |id: Id| match id {
            Id::Leaf(leaf) => rows.as_ref().map_or(leaf as u32, |rows| rows[leaf]),
            Id::Join(join) => nodes[join],
        };
        steps.push((node(joins[join].0), node(joins[join].1), joins[join].2));
        nodes[join] = (leaves + steps.len() - 1) as u32;
        if let Some(parent) = parents[join] {
            waiting[parent] -= 1;
            ready.extend((waiting[parent] == 0).then(|| entry(parent)));
        }
    }
    Ok(Tree { names: rows.is_none().then_some(names), ..Tree::new(Dendrogram::from_merges(leaves, steps)?) })
}
