use ryvas_centroid::{
    Centers, Control, Dense, Init, KMeans, Labels, Order, Rows, Sparse, Variant, kmeans, two_means,
};
use ryvas_core::simd::for_each_level;

use crate::data::{assert_close, blobs, by_start, first_rows, fit, lattice, mapped, single, starting_at};
use crate::naive;

pub(crate) const VARIANTS: [Variant; 5] =
    [Variant::Auto, Variant::Lloyd, Variant::Online, Variant::Hartigan, Variant::MiniBatch];

/// Widths and numbers of centres that reach each filter, with one group of centres and with several.
const SHAPES: [(usize, usize); 8] =
    [(1, 3), (2, 17), (3, 140), (9, 70), (40, 5), (33, 100), (100, 33), (130, 20)];

#[test]
fn lloyd_follows_its_definition_for_every_kind_of_rows() {
    for (seed, (width, k)) in (0..).zip(SHAPES) {
        let rows = mapped(&blobs(600, width, 7, 2.0, seed), |value| f64::from(value as f32));
        let start = first_rows(&rows, k);
        for spherical in [false, true].into_iter().filter(|&spherical| !spherical || width > 3) {
            let (points, first) = if spherical {
                (naive::unit(&rows), naive::unit(&start))
            } else {
                (rows.clone(), start.clone())
            };
            let centers = naive::lloyd(&points, &first, 6, spherical);
            let labels = naive::assign(&points, &centers);
            let params = starting_at(&start).with_max_rounds(6).with_spherical(spherical);
            let kinds: [Rows<'_>; 4] = [
                rows.view().into(),
                single(&rows).into(),
                Sparse::from_dense(&rows).into(),
                Sparse::from_dense(&single(&rows)).into(),
            ];
            for kind in &kinds {
                let found = fit(kind, &params);
                assert_eq!(by_start(&found), labels, "{width} columns, k = {k}, spherical: {spherical}");
                assert_close(found.squared_error, naive::error(&points, &labels, &centers));
            }
        }
    }
}

#[test]
fn the_nearest_centre_is_exact_among_ties_and_near_ties_at_every_level() {
    for (seed, (width, k)) in (0..).zip(SHAPES.into_iter().chain([(2, 300), (24, 290)])) {
        let mut wild = lattice(200, width, seed).into_values();
        wild[150 * width] = 2f64.powi(24);
        let clumps = blobs(200, width, 3, 1e9, seed);
        let inputs = [
            (lattice(200, width, seed), lattice(k, width, seed + 100)),
            (Dense::new(wild, width).unwrap(), lattice(k, width, seed + 100)),
            (clumps.clone(), mapped(&first_rows(&clumps, k.min(40)), |value| value + 0.25)),
        ];
        for (rows, centers) in inputs {
            let expected: Vec<i32> =
                naive::assign(&rows, &centers).iter().map(|&label| label as i32).collect();
            let centers = Centers::new(centers, false).unwrap();
            for_each_level(|level| {
                let found = centers.assign(rows.view(), &Control::default()).unwrap();
                assert_eq!(found, expected, "{width} columns, k = {k}, {level}");
            });
        }
    }
}

#[test]
fn online_and_hartigan_follow_their_definitions() {
    for (width, k, spherical) in [(2, 4, false), (11, 9, false), (11, 4, true), (3, 35, false)] {
        let rows = blobs(70, width, 3, 1.0, 5);
        let points = if spherical { naive::unit(&rows) } else { rows.clone() };
        let means = |labels: &[usize]| naive::means(&points, labels, k, spherical);
        for variant in [Variant::Online, Variant::Hartigan] {
            let first = naive::assign(&points, &first_rows(&points, k));
            let labels = naive::sweeps(first, k, 2, |moved, now, row| match variant {
                Variant::Online => naive::squared(points.row(row), means(now).row(moved[row])),
                _ => naive::error(&points, moved, &means(moved)),
            });
            let params = starting_at(&first_rows(&rows, k))
                .with_variant(variant)
                .with_spherical(spherical)
                .with_max_rounds(2);
            for found in [fit(rows.view(), &params), fit(Sparse::from_dense(&rows), &params)] {
                for (center, &start) in found.centers.values().iter().zip(&found.starts) {
                    assert!(
                        naive::squared(center, means(&labels).row(start as usize)) < 1e-20,
                        "{variant:?}, k = {k}"
                    );
                }
            }
        }
    }
}

#[test]
fn every_variant_reports_its_error_and_gives_rows_their_nearest_centre() {
    let rows = blobs(400, 6, 5, 1.5, 1);
    for (variant, spherical, init) in VARIANTS
        .into_iter()
        .flat_map(|variant| [(variant, false, Init::Random), (variant, true, Init::PlusPlus)])
    {
        let params =
            KMeans::new(8).unwrap().with_variant(variant).with_spherical(spherical).with_order(Order::Random);
        let found = fit(rows.view(), &params.with_init(init).unwrap().with_restarts(2).unwrap());
        let points = if spherical { naive::unit(&rows) } else { rows.clone() };
        let labels = naive::assign(&points, found.centers.values());
        assert!(found.labels.as_slice().iter().map(|&label| label as usize).eq(labels.iter().copied()));
        assert_eq!((found.labels.clusters(), found.converged), (8, true));
        assert_eq!(found.centers.assign(rows.view(), &Control::default()).unwrap(), found.labels.as_slice());
        assert_close(found.squared_error, naive::error(&points, &labels, found.centers.values()));
        let at_means = naive::error(&points, &labels, &naive::means(&points, &labels, 8, spherical));
        assert!(
            found.squared_error <= at_means * if variant == Variant::MiniBatch { 1.02 } else { 1.0 + 1e-9 }
        );
    }
}

#[test]
fn the_search_finds_every_group_where_plain_descents_get_stuck() {
    let grid = (0..49 * 20).flat_map(|row| [f64::from(row % 7) * 12.0, f64::from(row / 7 % 7) * 12.0]);
    let noise = blobs(49 * 20, 2, 1, 0.0, 3);
    let rows =
        Dense::new(grid.zip(noise.values()).map(|(place, noise)| place + noise).collect::<Vec<_>>(), 2)
            .unwrap();
    let truth = Labels::from_groups((0..49 * 20).map(|row| Some(row % 49)));
    for seed in 0..5 {
        let params = KMeans::new(49)
            .unwrap()
            .with_init(Init::Random)
            .unwrap()
            .with_restarts(1)
            .unwrap()
            .with_seed(seed);
        assert_ne!(fit(rows.view(), &params.clone().with_search(false)).labels, truth);
        assert_eq!(fit(rows.view(), &params).labels, truth);
    }
}

#[test]
fn seeding_alone_puts_one_centre_in_each_far_group() {
    for (width, seed) in [(3, 0), (3, 1), (64, 2)] {
        let params = KMeans::new(60).unwrap().with_max_rounds(0).with_restarts(1).unwrap().with_seed(seed);
        assert_eq!(fit(blobs(600, width, 60, 1e4, seed), &params).labels.sizes(), [10; 60]);
    }
}

#[test]
fn a_sampled_start_keeps_small_far_groups_and_rare_rows() {
    let mut values = blobs(70_000, 1, 2, 0.0, 0).into_values();
    values[7..9].fill(1e4);
    assert_eq!(fit(Dense::new(values, 1).unwrap(), &KMeans::new(2).unwrap()).labels.sizes(), [69_998, 2]);

    let mut values: Vec<f64> = (0..20_000).map(|row| f64::from(row % 2)).collect();
    values[..3].copy_from_slice(&[0.49, 0.5, 0.51]);
    let found =
        fit(Dense::new(values, 1).unwrap(), &KMeans::new(5).unwrap().with_variant(Variant::MiniBatch));
    assert_eq!(found.labels.clusters(), 5);
}

#[test]
fn weights_count_as_copies() {
    let rows = blobs(200, 3, 4, 2.0, 2);
    let weights: Vec<f64> = (0..200).map(|row| f64::from((row + 1) % 7 % 4)).collect();
    let copies: Vec<u32> = (0..200).flat_map(|row| vec![row; weights[row as usize] as usize]).collect();
    let params = starting_at(&first_rows(&rows, 3));
    let weighted = kmeans(rows.view(), Some(&weights), &params, &Control::default()).unwrap();
    let copied = fit(rows.select(&copies), &params);
    assert_close(weighted.squared_error, copied.squared_error);
    let labels = by_start(&weighted);
    assert_eq!(copies.iter().map(|&row| labels[row as usize]).collect::<Vec<_>>(), by_start(&copied));

    // A far row without weight draws no centre, and a heavy one keeps its own.
    let (rows, weights) = (Dense::new(&[0.0, 1.0, 3.0, 4.0, 900.0], 1).unwrap(), [1e6, 1e6, 1.0, 1.0, 0.0]);
    for variant in VARIANTS {
        let params = KMeans::new(2).unwrap().with_variant(variant);
        let found = kmeans(rows.view(), Some(&weights), &params, &Control::default()).unwrap();
        assert_eq!(found.labels.as_slice(), [1, 0, 0, 0, 0], "{variant:?}");
    }
}

#[test]
fn emptied_clusters_are_reseeded() {
    let rows = blobs(300, 2, 4, 100.0, 4);
    for variant in VARIANTS {
        let found =
            fit(rows.view(), &starting_at(&Dense::new(vec![1e6; 8], 2).unwrap()).with_variant(variant));
        assert_eq!(found.labels.clusters(), 4, "{variant:?}");
    }
}

#[test]
fn tolerance_and_max_rounds_end_a_descent_early() {
    let rows = blobs(2000, 2, 1, 0.0, 6);
    let params = starting_at(&first_rows(&rows, 10));
    let (full, cut) = (fit(rows.view(), &params), fit(rows.view(), &params.clone().with_max_rounds(3)));
    assert_eq!((cut.rounds, cut.converged, full.converged), (3, false, true));

    let mean = naive::means(&rows, &[0; 2000], 1, false);
    let limit = 1e-2 * naive::error(&rows, &[0; 2000], &mean) / 4000.0;
    let after = |rounds| naive::lloyd(&rows, &first_rows(&rows, 10), rounds, false);
    let expected =
        (1..).find(|&rounds| naive::squared(after(rounds).values(), after(rounds - 1).values()) <= limit);
    let loose = fit(rows.view(), &params.with_tolerance(1e-2).unwrap());
    assert_eq!(Some(loose.rounds), expected);
    assert!(loose.rounds < full.rounds);
}

#[test]
fn two_means_splits_only_its_members() {
    let rows = Dense::new(&[0.0, 0.0, 50.0, 0.0, 1.0, 0.0, 9.0, 0.0, 0.0, 0.0, 10.0, 0.0], 2).unwrap();
    for rows in [Rows::from(rows.view()), Sparse::from_dense(&rows).into()] {
        let split = |members: &[u32]| two_means(&rows, members, None, false, 0, &Control::default());
        assert_eq!(split(&[5, 0, 2, 3, 4]).unwrap(), Some([vec![0, 2, 4], vec![5, 3]]));
        assert_eq!((split(&[0, 4]).unwrap(), split(&[1]).unwrap()), (None, None));
        assert!(split(&[0, 6]).is_err());
    }
}
