//! The `references` example must agree with the same pass written by hand.

use std::collections::HashMap;
use std::ops::ControlFlow::{Break, Continue};

use roxmltree::{Document, Node};

#[expect(dead_code, reason = "its `main` is tested by running it")]
#[path = "../examples/references.rs"]
mod references;

use references::{End, Ids, Outcome, follow, line, step};

#[derive(Default)]
struct Linked<'a> {
    paths: HashMap<Node<'a, 'a>, String>,
    ends: HashMap<Node<'a, 'a>, End<'a>>,
}

impl<'a> Linked<'a> {
    fn path(&mut self, node: Node<'a, 'a>) -> &str {
        if !self.paths.contains_key(&node) {
            let above = node.parent_element().map_or("", |parent| self.path(parent));
            let path = format!("{above}/{}", step(node));
            self.paths.insert(node, path);
        }
        &self.paths[&node]
    }

    fn resolve(&mut self, source: Node<'a, 'a>, ids: &Ids<'a>) -> End<'a> {
        let (mut next, mut chain) = (Continue(source), Vec::new());
        while let Continue(node) = next {
            next = self.ends.insert(node, (Outcome::Cycle, node)).map_or_else(|| follow(node, ids), Break);
            chain.push(node);
        }
        let end = next.break_value().expect("the loop has ended");
        self.ends.extend(chain.into_iter().map(|node| (node, end)));
        end
    }
}

fn report<'a>(sources: &[Node<'a, 'a>], ids: &Ids<'a>) -> Vec<String> {
    let mut pass = Linked::default();
    let describe = |&source| {
        let (outcome, last) = pass.resolve(source, ids);
        let source = pass.path(source).to_owned();
        line(&source, outcome, pass.path(last))
    };
    sources.iter().map(describe).collect()
}

fn agreed(text: &str) -> Vec<String> {
    let document = Document::parse(text).unwrap();
    let (sources, ids) = references::index(&document).unwrap();
    let lines = report(&sources, &ids);
    assert_eq!(references::report(&sources, &ids), lines);
    lines
}

fn element(id: usize, target: usize, content: &str) -> String {
    format!("<e id='{id}' href='#{target}'>{content}</e>")
}

#[test]
fn both_agree_on_random_documents() {
    let mut rng = fastrand::Rng::with_seed(0);
    let mut document =
        || (1..20).fold("<e id='0'/>".to_owned(), |inner, id| element(id, rng.usize(..22), &inner));
    let lines: Vec<_> = (0..100).flat_map(|_| agreed(&document())).collect();
    for outcome in [" -> ", "no element has", "a cycle through"] {
        assert!(lines.iter().any(|line| line.contains(outcome)), "{outcome}");
    }
}

#[test]
fn both_follow_a_long_chain() {
    let chain: String = (0..20_000).map(|id| element(id, id + 1, "")).collect();
    assert_eq!(agreed(&format!("<r>{chain}<end id='20000'/></r>"))[0], "/r/e#0 -> /r/end#20000");
}
