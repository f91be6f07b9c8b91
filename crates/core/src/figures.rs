use std::collections::BTreeMap;

/// What a verdict has to be read with, such as `unwinding_bound`.
pub type Figures = BTreeMap<String, u64>;

/// Such as `unwinding bound 9`. Bounds come first, since they limit what a verdict means.
pub fn figures_in_words(figures: &Figures) -> impl Iterator<Item = String> {
    let (bounds, others): (Vec<_>, Vec<_>) = figures.iter().partition(|(name, _)| name.ends_with("bound"));
    bounds.into_iter().chain(others).map(|(name, value)| format!("{} {value}", name.replace('_', " ")))
}
