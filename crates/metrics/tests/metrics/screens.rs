use ryvas_metrics::screen::{Gate, QuantizedScreen, Screen};
use ryvas_metrics::*;

use crate::numbers;

#[test]
fn the_rounded_screen_brackets_every_pair_tightly() {
    for (width, offset, unit) in [(3, 0.0, 1.0), (50, 1e5, 1.0), (130, 0.0, 1e-40)] {
        let far_group = |at: usize| if (at / width).is_multiple_of(2) { offset } else { 0.0 };
        let values: Vec<f64> = numbers(700, width, 3)
            .iter()
            .enumerate()
            .map(|(at, value)| (value + far_group(at)) * unit)
            .collect();
        let space = space(Dense::new(&values, width).unwrap(), Metric::Euclidean).unwrap();
        let rows: Vec<u32> = (0..700).collect();
        ryvas_core::simd::for_each_level(|level| {
            let screen = QuantizedScreen::new(space.coordinates().unwrap(), &[&rows]).unwrap();
            let (layout, mut passed, open) = (screen.layout(), Vec::new(), [f64::INFINITY; 512]);
            for (column, span) in layout.blocks.iter().enumerate() {
                for (row_block, rows) in layout.blocks[..=column].iter().cloned().enumerate() {
                    let gate = Gate {
                        row_block,
                        row_limits: &open[..rows.len()],
                        rows,
                        column_limits: &open[..span.len()],
                        tags: None,
                    };
                    screen.columns(column).screen(&gate, &mut passed);
                }
            }
            assert_eq!(passed.len(), 700 * 699 / 2);
            let mut looseness = Vec::new();
            for pair in &passed {
                let distance = space.distance(
                    layout.order[pair.row as usize] as usize,
                    layout.order[pair.column as usize] as usize,
                );
                let (below, above) = screen.bracket(distance);
                assert!(pair.low <= above && below <= pair.high, "{level}: {pair:?} misses {below}");
                looseness.push((pair.high - pair.low) / pair.high);
            }
            let median = *looseness.select_nth_unstable_by(passed.len() / 2, f64::total_cmp).1;
            assert!(median < 0.05, "{level}, width {width}: {median}");
        });
    }
}
