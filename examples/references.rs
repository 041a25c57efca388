//! Follows each `href="#id"` of an XML document to its end, over roxmltree's nodes: `references [FILE]`.

use std::collections::HashMap;
use std::error::Error;
use std::ffi::OsStr;
use std::ops::ControlFlow::{self, Break, Continue};
use std::process::ExitCode;
use std::{env, fs};

use assoc_core::{LocalScope, category};
use roxmltree::{Document, Node, ParsingOptions};

const DRAWING: &str = r##"<svg>
  <defs>
    <circle id="dot"/>
    <use id="eye" href="#dot"/>
    <use id="hen" href="#egg"/>
    <use id="egg" href="#hen"/>
  </defs>
  <g id="duck"><use href="#eye"/><use href="#bill"/></g>
</svg>"##;

/// A path recurses once for each ancestor, and repeats all their names.
const MAX_DEPTH: usize = 256;

#[category(Node<'a, 'a>, handle)]
trait Linked<'a> {
    #[property(lazy)]
    fn path(&self) -> &str {
        let above = self.parent_element().map_or("", |parent| self.scope().of_handle(parent).path());
        format!("{above}/{}", step(**self))
    }

    #[property(assign)]
    fn end(&self) -> Option<End<'a>>;

    fn resolve(&self, ids: &Ids<'a>) -> End<'a> {
        let (mut next, mut chain) = (Continue(**self), Vec::new());
        while let Continue(node) = next {
            let view = self.scope().of_handle(node);
            // Coming back to this mark before it is overwritten means a cycle.
            next = view.replace_end(Some((Outcome::Cycle, node))).map_or_else(|| follow(node, ids), Break);
            chain.push(view);
        }
        let end = next.break_value().expect("the loop has ended");
        chain.iter().for_each(|view| view.set_end(Some(end)));
        end
    }
}

/// A line for each of `sources`.
pub fn report<'a>(sources: &[Node<'a, 'a>], ids: &Ids<'a>) -> Vec<String> {
    let pass = LocalScope::new();
    let describe = |&source: &Node<'a, 'a>| {
        let (outcome, last) = pass.of_handle(source).resolve(ids);
        line(pass.of_handle(source).path(), outcome, pass.of_handle(last).path())
    };
    sources.iter().map(describe).collect()
}

/// How a chain of references ends.
#[derive(Clone, Copy, Debug)]
pub enum Outcome<'a> {
    /// At an element that refers to no other.
    Found,
    /// At a reference to this id, which no element has.
    Missing(&'a str),
    /// At an element that it has already passed.
    Cycle,
}

/// How a chain ends, and at which element.
pub type End<'a> = (Outcome<'a>, Node<'a, 'a>);

/// The element that has each id.
pub type Ids<'a> = HashMap<&'a str, Node<'a, 'a>>;

/// The id that an element refers to. The attribute may have any namespace, as `xlink:href` does.
fn reference<'a>(node: Node<'a, 'a>) -> Option<&'a str> {
    node.attributes()
        .filter(|attribute| attribute.name() == "href")
        .find_map(|href| href.value().trim().strip_prefix('#'))
}

/// The next element of a chain, or its end.
pub fn follow<'a>(node: Node<'a, 'a>, ids: &Ids<'a>) -> ControlFlow<End<'a>, Node<'a, 'a>> {
    let Some(id) = reference(node) else { return Break((Outcome::Found, node)) };
    ids.get(id).map_or(Break((Outcome::Missing(id), node)), |&next| Continue(next))
}

/// The attribute may have any namespace, as `xml:id` does.
fn id<'a>(node: Node<'a, 'a>) -> Option<&'a str> {
    node.attributes().find(|attribute| attribute.name() == "id").map(|id| id.value().trim())
}

/// An element's part of a path.
pub fn step(node: Node<'_, '_>) -> String {
    let name = node.tag_name().name();
    id(node).map_or_else(|| name.to_owned(), |id| format!("{name}#{id}"))
}

/// One line of the report, from the paths of a chain's first and last elements.
pub fn line(source: &str, outcome: Outcome<'_>, last: &str) -> String {
    match outcome {
        Outcome::Found => format!("{source} -> {last}"),
        Outcome::Missing(id) => format!("{source}: no element has the id `{id}`"),
        Outcome::Cycle => format!("{source}: a cycle through {last}"),
    }
}

/// The elements that refer to another, and those that can be referred to.
pub fn index<'a>(document: &'a Document<'a>) -> Result<(Vec<Node<'a, 'a>>, Ids<'a>), String> {
    let (mut sources, mut ids) = (Vec::new(), Ids::new());
    for node in document.descendants().filter(Node::is_element) {
        let row = || document.text_pos_at(node.range().start).row;
        if node.ancestors().nth(MAX_DEPTH + 1).is_some() {
            return Err(format!("line {}: elements are nested more than {MAX_DEPTH} deep", row()));
        }
        if let Some(id) = id(node).filter(|id| ids.insert(id, node).is_some()) {
            return Err(format!("line {}: a second element has the id `{id}`", row()));
        }
        sources.extend(reference(node).map(|_| node));
    }
    Ok((sources, ids))
}

fn print_references(path: Option<&OsStr>) -> Result<(), Box<dyn Error>> {
    let bytes = path.map_or_else(|| Ok(DRAWING.into()), fs::read)?;
    let (text, _, is_garbled) = encoding_rs::UTF_8.decode(&bytes);
    if is_garbled {
        return Err("the document is not UTF-8, or UTF-16 with a byte-order mark: convert it".into());
    }
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    let document =
        Document::parse_with_options(&text, options).map_err(|error| format!("not XML: {error}"))?;
    let (sources, ids) = index(&document)?;
    println!("{} reference(s)", sources.len());
    report(&sources, &ids).iter().for_each(|line| println!("{line}"));
    Ok(())
}

fn main() -> ExitCode {
    let path = env::args_os().nth(1);
    let Err(error) = print_references(path.as_deref()) else { return ExitCode::SUCCESS };
    eprintln!("{}: {error}", path.unwrap_or_default().display());
    ExitCode::FAILURE
}
