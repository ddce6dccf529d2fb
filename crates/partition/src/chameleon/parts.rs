//! Chameleon's second step: small connected parts.

use std::borrow::Cow;

use ryvas_core::{Control, Result, Stage};

use super::web::Web;
use crate::multilevel::{bisect, fork};
use crate::net::{Net, Weight, interleave};

/// Each vertex's part. A part without an edge inside joins a neighbour, as long as more than `k` remain.
pub(super) fn divide(
    web: &Web,
    part_size: usize,
    k: usize,
    seed: u64,
    control: &Control,
) -> Result<Vec<u32>> {
    let net = &web.net;
    let stage = control.stage("bisecting", net.len());
    let part_size = Weight::try_from(part_size).unwrap_or(Weight::MAX);
    let mut parts = Divider { part_size, stage, control }.divide(Cow::Borrowed(net), seed)?;
    let count = net.split_disconnected(&mut parts);

    let mut sizes = net.loads(&parts, count);
    let mut remaining = sizes.iter().filter(|&&size| size > 0).count();
    for vertex in 0..net.len() as u32 {
        if sizes[parts[vertex as usize] as usize] == 1 && remaining > k {
            let mut strongest = None;
            net.for_edges(vertex, |other, weight| {
                strongest = strongest.max(Some((weight, parts[other as usize])))
            });
            if let Some((_, part)) = strongest {
                parts[vertex as usize] = part;
                sizes[part as usize] += 1;
                remaining -= 1;
            }
        }
    }
    Ok(parts)
}

struct Divider<'a> {
    part_size: Weight,
    stage: Stage<'a>,
    control: &'a Control,
}

impl Divider<'_> {
    /// Labels below the number of vertices. Every part that is too large gets bisected, so the order is free.
    fn divide(&self, net: Cow<'_, Net<'static>>, seed: u64) -> Result<Vec<u32>> {
        let total = net.total_weight();
        if total <= self.part_size || net.len() == 1 {
            self.stage.advance(net.len())?;
            return Ok(vec![0; net.len()]);
        }
        let sides = bisect(&net, total - (total + 3) / 4, seed, self.control)?;
        let [low, high] = net.halves(&sides);
        drop(net);
        let low_len = low.len() as u32;
        let divide = |half, branch: u32| self.divide(Cow::Owned(half), fork(seed, 8 + branch));
        let (low, high) = rayon::join(|| divide(low, 0), || divide(high, 1));
        Ok(interleave(&sides, low?, high?, low_len))
    }
}
