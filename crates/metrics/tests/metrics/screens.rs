use ryvas_metrics::screen::{CodedRow, Codes, GROUP, Gate, QuantizedScreen, Screen};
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

/// Values of one size and sign make the largest sums that the codes allow.
#[test]
fn products_of_codes_never_wrap() {
    ryvas_core::simd::for_each_level(|level| {
        for (width, sign) in [(48, 1.0), (64, -1.0), (400, 1.0), (400, -1.0)] {
            let mut codes = Codes::new(ryvas_core::simd::level(), width, 1);
            let [row, column] = [1.0, sign].map(|value| {
                let mut coded = CodedRow::default();
                codes.encode(&mut vec![value; width], &mut coded);
                coded
            });
            codes.push(&column);
            let mut products = [[[0; GROUP]; 2]];
            codes.dots([&row.quads[..]; 2], &mut products);
            let found = products[0][0][0] as f32 * row.scale * column.scale;
            assert!((found / row.square - sign).abs() < 1e-5, "{level}, width {width}: {found}");
        }
    });
}
