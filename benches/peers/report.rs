//! Lays the results out as Markdown.

use std::collections::{BTreeSet, HashMap};
use std::fmt;

const OURS: [&str; 2] = ["macro", "Key"];
const PEERS: [&str; 5] = ["DashMap", "papaya", "scc", "weak-table", "HashMap"];

type Cells = HashMap<&'static str, f64>;

struct Row {
    group: &'static str,
    name: String,
    by_size: HashMap<usize, Cells>,
}

#[derive(Default)]
pub struct Report {
    rows: Vec<Row>,
    sizes: BTreeSet<usize>,
}

impl Report {
    pub fn add(&mut self, group: &'static str, name: &str, size: usize, contender: &'static str, value: f64) {
        let position =
            self.rows.iter().position(|row| row.group == group && row.name == name).unwrap_or_else(|| {
                self.rows.push(Row { group, name: name.to_owned(), by_size: HashMap::new() });
                self.rows.len() - 1
            });
        self.rows[position].by_size.entry(size).or_default().insert(contender, value);
        self.sizes.insert(size);
    }
}

fn cell(f: &mut fmt::Formatter<'_>, value: Option<f64>, unit: &str) -> fmt::Result {
    match value {
        Some(value) if value < 100.0 => write!(f, " {value:.*}{unit} |", if value < 2.0 { 2 } else { 1 }),
        Some(value) => write!(f, " {value:.0}{unit} |"),
        None => f.write_str(" |"),
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let columns: Vec<&str> = ["field"].into_iter().chain(OURS).chain(PEERS).collect();
        for size in &self.sizes {
            writeln!(f, "\n### {size} hosts\n")?;
            writeln!(f, "| group | operation | {} | macro gain | Key gain |", columns.join(" | "))?;
            writeln!(f, "|---|---|{}", "--:|".repeat(columns.len() + OURS.len()))?;
            for (row, cells) in self.rows.iter().filter_map(|row| Some((row, row.by_size.get(size)?))) {
                write!(f, "| {} | {} |", row.group, row.name)?;
                for column in &columns {
                    cell(f, cells.get(column).copied(), "")?;
                }
                let best_peer = PEERS.iter().filter_map(|peer| cells.get(peer).copied()).reduce(f64::min);
                for ours in OURS {
                    cell(f, best_peer.zip(cells.get(ours)).map(|(peer, ours)| peer / ours), "x")?;
                }
                writeln!(f)?;
            }
        }
        Ok(())
    }
}
