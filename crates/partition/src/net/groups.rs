//! Vertices grouped by label, and the connected pieces of the groups.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use rayon::prelude::*;

use super::{NONE, Net};

/// Renumbers labels from 0 in order of appearance, and returns how many there are.
pub(crate) fn compact(labels: &mut [u32]) -> usize {
    let mut numbers = vec![NONE; labels.iter().max().map_or(0, |&top| top as usize + 1)];
    let mut count = 0;
    for label in labels {
        let number = &mut numbers[*label as usize];
        let is_new = *number == NONE;
        *number = count.min(*number);
        count += u32::from(is_new);
        *label = *number;
    }
    count as usize
}

/// The vertices under each label, in rising order.
pub(crate) struct Groups {
    starts: Vec<u32>,
    members: Vec<u32>,
}

impl Groups {
    pub(crate) fn new(labels: &[u32], count: usize) -> Self {
        let mut starts = vec![0u32; count + 1];
        labels.iter().for_each(|&label| starts[label as usize] += 1);
        (0..count).for_each(|label| starts[label + 1] += starts[label]);
        let mut members = vec![0; labels.len()];
        for (vertex, &label) in labels.iter().enumerate().rev() {
            starts[label as usize] -= 1;
            members[starts[label as usize] as usize] = vertex as u32;
        }
        Self { starts, members }
    }

    pub(crate) fn of(&self, label: usize) -> &[u32] {
        self.of_all(label..label + 1)
    }

    pub(crate) fn of_all(&self, labels: std::ops::Range<usize>) -> &[u32] {
        &self.members[self.starts[labels.start] as usize..self.starts[labels.end] as usize]
    }
}

impl Net<'_> {
    /// Gives each connected piece of each group a label of its own, and returns their number.
    pub(crate) fn split_disconnected(&self, labels: &mut [u32]) -> usize {
        const REACHED: u32 = 1 << 31;
        let count = compact(labels);
        let groups = Groups::new(labels, count);
        // A vertex holds its group's label until that group's search marks it with the vertex it began at.
        let marks: Vec<AtomicU32> = labels.iter().map(|&label| AtomicU32::new(label)).collect();
        (0..count as u32).into_par_iter().for_each_init(Vec::new, |queue, label| {
            let members = groups.of(label as usize);
            let mut unreached = members.len();
            for &first in members {
                if marks[first as usize].load(Relaxed) != label {
                    continue;
                }
                marks[first as usize].store(first | REACHED, Relaxed);
                queue.clear();
                queue.push(first);
                let mut next = 0;
                while next < queue.len() && queue.len() < unreached {
                    let wave = next..queue.len().min(next + 32);
                    self.warm(&queue[wave.clone()]);
                    next = wave.end;
                    for at in wave {
                        for &other in self.neighbors(queue[at]) {
                            if marks[other as usize].load(Relaxed) == label {
                                marks[other as usize].store(first | REACHED, Relaxed);
                                queue.push(other);
                            }
                        }
                    }
                }
                unreached -= queue.len();
            }
        });
        labels.iter_mut().zip(marks).for_each(|(label, mark)| *label = mark.into_inner() & !REACHED);
        compact(labels)
    }
}
