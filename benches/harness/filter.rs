//! Chooses what to run from the words on the command line, ignoring case.
//!
//! | word | selects |
//! |---|---|
//! | `churn` | a group, contender or size with that name, or that part of a hyphenated name |
//! | `ours`, `peers` | the library, or the other contenders |
//! | `1k,30k` | either |
//! | `^papaya,scc` | neither |
//! | `row=read,write` | the rows whose title contains either |
//!
//! Every word must match.

pub struct Filter {
    names: Vec<String>,
    rows: Vec<String>,
}

impl Filter {
    pub fn new(args: &[String]) -> Self {
        let mut filter = Self { names: Vec::new(), rows: Vec::new() };
        for word in args.iter().filter(|arg| !arg.starts_with("--")) {
            match word.strip_prefix("row=") {
                Some(row) => filter.rows.push(row.to_lowercase()),
                None => filter.names.push(word.to_lowercase()),
            }
        }
        filter
    }

    pub fn selects(&self, names: &[&str]) -> bool {
        let parts = || names.iter().flat_map(|&name| name.split('-').chain([name]));
        all_match(&self.names, |word| parts().any(|part| part.eq_ignore_ascii_case(word)))
    }

    pub fn selects_row(&self, title: &str) -> bool {
        all_match(&self.rows, |word| title.to_lowercase().contains(word))
    }
}

fn all_match(words: &[String], matches: impl Fn(&str) -> bool) -> bool {
    words.iter().all(|word| word.trim_start_matches('^').split(',').any(&matches) != word.starts_with('^'))
}
