//! How hard a number is to read, and the numbers that are easier.

/// For one that has no digits, such as infinity.
const NOT_FINITE: u32 = 64;

/// By its digits, its size and its sign alone. A small number costs 16.
pub fn spelling(number: impl std::fmt::LowerExp) -> u32 {
    let text = format!("{number:e}");
    let Some((digits, exponent)) = text.split_once('e') else { return NOT_FINITE };
    let exponent = exponent.parse::<i32>().map_or(0, i32::unsigned_abs).min(30);
    12 + 4 * digits.bytes().filter(u8::is_ascii_digit).count() as u32
        + 2 * exponent
        + 8 * u32::from(text.starts_with('-'))
}

/// 0 and 1 hide many mistakes, so 2 and 3 are the plainest.
pub fn cost(number: f64) -> u32 {
    match number {
        0.0 => 28,
        1.0 => 18,
        2.0 | 3.0 => 16,
        4.0 | 5.0 | 6.0 | 7.0 | 8.0 | 9.0 => 17,
        _ => spelling(number) + 4 * u32::from(number.fract() != 0.0),
    }
}

/// Round ones near it, and small ones.
pub fn plainer(number: f64) -> impl Iterator<Item = f64> {
    let rounded = (0..3).filter_map(move |digits| format!("{number:.digits$e}").parse().ok());
    let near = [number.round(), number.abs(), (number / 2.0).trunc(), (number / 10.0).trunc()];
    let small = [2.0, 3.0, 1.0, 0.0, 5.0, 10.0, 100.0, -1.0, 0.5, 1.5];
    small.into_iter().chain(near).chain(rounded).map(|one: f64| one + 0.0)
}

/// Whether its square overflows or vanishes. What comes of that is an accident.
pub fn is_extreme(number: f64) -> bool {
    number.is_normal() && !(number * number).is_normal()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_number_costs_more_the_more_there_is_to_read() {
        let costs = [2.0, 1.0, 100.0, 0.5, 0.0, 1234.5, -1e-200].map(super::cost);
        assert!(costs.is_sorted(), "{costs:?}");
        assert!(super::plainer(1234.5).any(|one| one == 1200.0));
    }
}
