//! Samples of numbers and categories.

use std::f64::consts::{PI, TAU};

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::{Random, lines, memberships, normal};

fn table(header: &str, rows: impl Iterator<Item = String>) -> String {
    lines([header.to_owned()].into_iter().chain(rows))
}

/// The `usual` one of the space-separated `choices`, but any of them with the chance `stray`.
fn mostly<'a>(random: &mut Random, choices: &'a str, usual: usize, stray: f64) -> &'a str {
    let choices: Vec<_> = choices.split(' ').collect();
    if random.random_bool(stray) {
        choices.choose(random).expect("there are choices")
    } else {
        choices[usual]
    }
}

/// Two crescents, a ring around a core, a wave and a blob, over a little noise.
pub(super) fn shapes(random: &mut Random) -> String {
    let shapes = [
        ("ring", 420),
        ("wave", 380),
        ("arch", 300),
        ("bowl", 280),
        ("blob", 200),
        ("core", 140),
        ("noise", 60),
    ];
    let rows = memberships(random, shapes.map(|(_, size)| size)).into_iter().map(|group| {
        let (shape, along) = (shapes[group].0, random.random::<f64>());
        let (x, y, blur) = match shape {
            "ring" => (22.0 + 15.0 * (TAU * along).cos(), 44.0 + 15.0 * (TAU * along).sin(), 0.8),
            "core" => (22.0, 44.0, 2.2),
            "arch" => (62.0 + 14.0 * (PI * along).cos(), 44.0 + 14.0 * (PI * along).sin(), 0.8),
            "bowl" => (76.0 + 14.0 * (PI * along).cos(), 48.0 - 14.0 * (PI * along).sin(), 0.8),
            "wave" => (6.0 + 58.0 * along, 13.0 + 5.0 * (1.5 * TAU * along).sin(), 0.8),
            "blob" => (83.0, 14.0, 3.0),
            _ => (100.0 * along, random.random_range(0.0..66.0), 0.0),
        };
        format!("{:.3},{:.3},{shape}", normal(random, x, blur), normal(random, y, blur))
    });
    table("x,y,shape", rows)
}

/// Stops in and between six Finnish cities.
pub(super) fn places(random: &mut Random) -> String {
    const KM_PER_DEGREE: f64 = 111.2;
    // Stops, latitude, longitude and spread in km. The last group is the countryside.
    let cities: [(usize, f64, f64, f64); 7] = [
        (220, 60.23, 24.93, 3.5),
        (130, 61.50, 23.76, 2.6),
        (100, 60.45, 22.27, 2.3),
        (70, 61.69, 27.27, 1.8),
        (55, 62.24, 25.75, 1.6),
        (45, 60.98, 25.66, 1.4),
        (30, 61.50, 25.00, 55.0),
    ];
    let groups = memberships(random, cities.map(|city| city.0));
    let rows = groups.into_iter().zip(1..).map(|(city, number)| {
        let (_, latitude, longitude, spread) = cities[city];
        let degrees = spread / KM_PER_DEGREE;
        let north = normal(random, latitude, degrees);
        let east = normal(random, longitude, degrees / latitude.to_radians().cos());
        format!("Stop {number},{north:.5},{east:.5}")
    });
    table("name,latitude,longitude", rows)
}

/// Four kinds of customer, in columns of different units and kinds, with a few cells missing.
pub(super) fn customers(random: &mut Random) -> String {
    // Customers; typical age, income, visits a month and spend a visit; usual plan and channel.
    let segments: [(usize, [f64; 4], usize, usize); 4] = [
        (210, [39.0, 58_000.0, 5.0, 120.0], 1, 1),
        (170, [23.0, 19_000.0, 14.0, 16.0], 0, 2),
        (130, [70.0, 31_000.0, 9.0, 38.0], 0, 0),
        (90, [49.0, 104_000.0, 2.0, 260.0], 2, 1),
    ];
    let groups = memberships(random, segments.map(|segment| segment.0));
    let rows = groups.into_iter().zip(1..).map(|(segment, id)| {
        let (_, [age, income, visits, spend], plan, channel) = segments[segment];
        let mut around = |typical: f64, spread: f64| typical * normal(random, 0.0, spread).exp();
        let (age, income) = (around(age, 0.08).round(), (around(income, 0.12) / 100.0).round() * 100.0);
        let (visits, spend) = (around(visits, 0.16).round(), around(spend, 0.15));
        let plan = mostly(random, "basic family premium", plan, 0.05);
        let channel = mostly(random, "store web app", channel, 0.06);
        let mut known = |cell: String| if random.random_bool(0.025) { String::new() } else { cell };
        let (income, channel) = (known(income.to_string()), known(channel.into()));
        format!("{id},{age},{income},{visits},{spend:.2},{plan},{channel}")
    });
    table("id,age,income,visits,spend,plan,channel", rows)
}

/// Four ways of life, in the answers to ten questions.
pub(super) fn survey(random: &mut Random) -> String {
    // Each question, its answers, and each group's usual answer.
    let questions = [
        ("home", "flat terrace house farm", [2, 0, 0, 3]),
        ("area", "centre suburb campus countryside", [1, 0, 2, 3]),
        ("commute", "car tram bicycle none", [0, 1, 2, 3]),
        ("household", "alone couple family shared", [2, 1, 3, 1]),
        ("groceries", "hypermarket delivery discounter market", [0, 1, 2, 3]),
        ("holiday", "beach city festival cottage", [0, 1, 2, 3]),
        ("news", "television podcast social newspaper", [0, 1, 2, 3]),
        ("exercise", "football gym climbing walking", [0, 1, 2, 3]),
        ("pet", "dog cat none", [0, 1, 2, 0]),
        ("cooking", "daily weekends rarely", [0, 1, 2, 0]),
    ];
    let rows = memberships(random, [150, 120, 80, 50]).into_iter().map(|group| {
        questions.map(|(_, answers, usual)| mostly(random, answers, usual[group], 0.14)).join(",")
    });
    table(&questions.map(|question| question.0).join(","), rows)
}

/// Six groups of 32 float32 values, like small embeddings, in NumPy's format.
pub(super) fn vectors(random: &mut Random) -> Vec<u8> {
    const WIDTH: usize = 32;
    let sizes = [160, 130, 110, 90, 65, 45];
    let centers = sizes.map(|_| [(); WIDTH].map(|()| normal(random, 0.0, 1.0)));
    let groups = memberships(random, sizes);
    let header =
        format!("{{'descr': '<f4', 'fortran_order': False, 'shape': ({}, {WIDTH}), }}", groups.len());
    // The header is padded to 118 bytes, so that the values start at 128.
    let mut file = [b"\x93NUMPY\x01\x00\x76\x00", format!("{header:117}\n").as_bytes()].concat();
    for &center in groups.iter().flat_map(|&group| &centers[group]) {
        file.extend((normal(random, center, 0.5) as f32).to_le_bytes());
    }
    file
}
