//! Finds the main text of an HTML page by scoring html5ever's nodes: `article [PAGE]`.
//!
//! What is true of a node for good is cached on the node itself. Scores belong to one run, so they
//! live in a scope, and a second run starts from nothing.

use std::error::Error;
use std::ffi::OsStr;
use std::process::ExitCode;
use std::{env, fs};

use assoc_core::{LocalScope, category};
use html5ever::tendril::TendrilSink;
use markup5ever_rcdom::{Handle, Node, NodeData, RcDom};

const PAGE: &str = "<nav><p><a href=/>Home</a> <a href=/ponds>All our articles about ponds</a></nav>
<div><h1>Ducks</h1>
<p>Ducks keep their feathers dry with <em>oil</em>, which they spread with their bills.
<p>They can sleep with one eye open.</div>
<footer><p>Write to us.</footer>";

/// What is true of a node for good.
#[category(Node)]
pub trait Content {
    /// How many characters of text lie below here, outside links.
    #[property(nonatomic, lazy)]
    fn prose(&self) -> usize {
        own_prose(self).unwrap_or_else(|| self.children.borrow().iter().map(Content::prose).sum())
    }

    /// Empty, unless this is an element.
    fn tag(&self) -> &str {
        if let NodeData::Element { name, .. } = &self.data { &name.local } else { "" }
    }
}

#[category(Node, scoped)]
trait Candidate {
    #[property(nonatomic, assign)]
    fn score(&self) -> usize;
}

/// A node's prose, unless that is the sum of its children's.
pub fn own_prose(node: &Node) -> Option<usize> {
    match &node.data {
        NodeData::Text { contents } => {
            Some(contents.borrow().split_whitespace().flat_map(str::chars).count())
        }
        NodeData::Element { name, .. } if matches!(&*name.local, "a" | "script" | "style") => Some(0),
        _ => None,
    }
}

/// In document order, and without recursion: pages can be very deep.
pub fn descendants(root: &Handle) -> Vec<Handle> {
    let (mut nodes, mut pending) = (Vec::new(), vec![root.clone()]);
    while let Some(node) = pending.pop() {
        if !matches!(node.tag(), "script" | "style") {
            pending.extend(node.children.borrow().iter().rev().cloned());
            nodes.push(node);
        }
    }
    nodes
}

/// The node whose own paragraphs have the most prose, with its score.
pub fn best_node(document: &Handle) -> Option<(Handle, usize)> {
    let (nodes, run) = (descendants(document), LocalScope::new());
    for node in nodes.iter().rev() {
        // Children come first in this order, so `prose` finds theirs cached.
        node.prose();
        for paragraph in node.children.borrow().iter().filter(|child| child.tag() == "p") {
            run.of_shared(node).update_score(|score| score + paragraph.prose());
        }
    }
    let scored = nodes.iter().map(|node| (node.clone(), run.of_shared(node).score()));
    scored.filter(|&(_, score)| score > 0).max_by_key(|&(_, score)| score)
}

fn text(node: &Handle) -> String {
    let mut text = String::new();
    for node in descendants(node) {
        match &node.data {
            NodeData::Text { contents } => text.push_str(&contents.borrow()),
            _ if node.tag() == "br" => text.push(' '),
            _ => {}
        }
    }
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn print_article(path: Option<&OsStr>) -> Result<(), Box<dyn Error>> {
    let bytes = path.map_or_else(|| Ok(PAGE.into()), fs::read)?;
    let (page, _, is_garbled) = encoding_rs::UTF_8.decode(&bytes);
    if is_garbled {
        return Err("the page is not UTF-8, or UTF-16 with a byte-order mark: convert it".into());
    }
    let dom = html5ever::parse_document(RcDom::default(), Default::default()).one(&*page);

    let (best, score) = best_node(&dom.document).ok_or("the page has no paragraphs of text")?;
    let again = best_node(&dom.document).map_or(0, |(_, score)| score);
    println!("<{}> scores {score}, and {again} on a second run", best.tag());
    for paragraph in best.children.borrow().iter().filter(|child| child.tag() == "p") {
        println!("{}", text(paragraph));
    }
    Ok(())
}

fn main() -> ExitCode {
    let path = env::args_os().nth(1);
    let Err(error) = print_article(path.as_deref()) else { return ExitCode::SUCCESS };
    eprintln!("{}: {error}", path.unwrap_or_default().display());
    ExitCode::FAILURE
}
