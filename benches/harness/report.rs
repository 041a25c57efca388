//! Lays one group's results out as Markdown.
//!
//! A cell gives the gains, which are the best peer's figure over each of ours, and then the figures.

use std::collections::HashMap;
use std::mem;

use super::{BASELINE, OURS};

type Figure = (&'static str, f64);

#[derive(Default)]
pub struct Table {
    shows_every_peer: bool,
    rows: Vec<String>,
    sizes: Vec<String>,
    cells: HashMap<(usize, usize), Vec<Figure>>,
}

/// Where `name` is in `names`, which gains it if it is new.
fn place(names: &mut Vec<String>, name: &str) -> usize {
    names.iter().position(|known| known == name).unwrap_or_else(|| {
        names.push(name.to_owned());
        names.len() - 1
    })
}

fn number(value: f64) -> String {
    match value {
        f64::INFINITY => "timed out".to_owned(),
        ..2.0 => format!("{value:.2}"),
        ..100.0 => format!("{value:.1}"),
        _ => format!("{value:.0}"),
    }
}

impl Table {
    pub fn new(shows_every_peer: bool) -> Self {
        Self { shows_every_peer, ..Self::default() }
    }

    /// Of several rounds it keeps the best, since other work on the machine can only add time.
    pub fn add(&mut self, row: &str, size: &str, contender: &'static str, value: f64) {
        let at = (place(&mut self.rows, row), place(&mut self.sizes, size));
        let cell = self.cells.entry(at).or_default();
        match cell.iter_mut().find(|(name, _)| *name == contender) {
            Some((_, best)) => *best = best.min(value),
            None => cell.push((contender, value)),
        }
    }

    fn cell(&self, figures: &[Figure]) -> String {
        let is_peer = |name| name != BASELINE && !OURS.contains(&name);
        let best = figures.iter().filter(|figure| is_peer(figure.0)).min_by(|a, b| a.1.total_cmp(&b.1));
        let (mut gains, mut shown) = (Vec::new(), Vec::new());
        for figure @ &(name, value) in figures {
            if OURS.contains(&name) {
                gains.extend(best.map(|best| format!("{}x", number(best.1 / value))));
            }
            if self.shows_every_peer || !is_peer(name) || Some(figure) == best {
                shown.push(format!("{name} {}", number(value)));
            }
        }
        let shown = shown.join(", ");
        if gains.is_empty() { shown } else { format!("**{}** ({shown})", gains.join(" ")) }
    }

    /// Prints the table, and empties it.
    pub fn flush(&mut self, group: &str) {
        let table = mem::replace(self, Self::new(self.shows_every_peer));
        if table.rows.is_empty() {
            return;
        }
        println!("\n| {group} | {} |\n|---|{}", table.sizes.join(" | "), "---|".repeat(table.sizes.len()));
        for (row, title) in table.rows.iter().enumerate() {
            let cell = |size| table.cell(table.cells.get(&(row, size)).map_or(&[], Vec::as_slice));
            println!("| {title} | {} |", (0..table.sizes.len()).map(cell).collect::<Vec<_>>().join(" | "));
        }
    }
}
