//! Two sorted sparse lists side by side.

/// The keys of either list in rising order, each with its value from both lists, or `absent`.
pub(crate) fn outer_join(
    mut left: &[(u32, f64)],
    mut right: &[(u32, f64)],
    absent: f64,
) -> Vec<(u32, [f64; 2])> {
    let mut joined = Vec::with_capacity(left.len() + right.len());
    while let (Some(&(a, of_left)), Some(&(b, of_right))) = (left.first(), right.first()) {
        joined.push((
            a.min(b),
            [if a <= b { of_left } else { absent }, if b <= a { of_right } else { absent }],
        ));
        (left, right) = (&left[usize::from(a <= b)..], &right[usize::from(b <= a)..]);
    }
    joined.extend(left.iter().map(|&(key, value)| (key, [value, absent])));
    joined.extend(right.iter().map(|&(key, value)| (key, [absent, value])));
    joined
}
