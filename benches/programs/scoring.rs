//! The `article` example's scoring of a large page.

use std::rc::{Rc, Weak};
use std::time::Duration;

use foldhash::HashMap;
use html5ever::tendril::TendrilSink;
use markup5ever_rcdom::{Handle, Node, RcDom};

use crate::BY_HAND;
use crate::article::{self, Content, descendants, own_prose};
use crate::harness::{Bench, Case, Size, group, timed};

const PARAGRAPHS: &[Size] = &[Size::ordered("10k-paragraphs", 10_000)];

pub fn cases() -> Vec<Case> {
    group("article", PARAGRAPHS, &[("macro", rows::<Ours, ByHand>), (BY_HAND, rows::<ByHand, Ours>)])
}

trait Scorer: Default {
    fn best_node(&mut self, document: &Handle) -> Option<(Handle, usize)>;
    /// Releases what was cached for dead nodes.
    fn clean_up(&mut self);
}

#[derive(Default)]
struct Ours;

impl Scorer for Ours {
    fn best_node(&mut self, document: &Handle) -> Option<(Handle, usize)> {
        article::best_node(document)
    }

    fn clean_up(&mut self) {
        assoc_core::collect();
    }
}

/// The cache outlives a run, so a `Weak` stops a dead node's address from being reused.
#[derive(Default)]
struct ByHand(HashMap<*const Node, (Weak<Node>, usize)>);

impl ByHand {
    fn prose(&mut self, node: &Handle) -> usize {
        if let Some(&(_, known)) = self.0.get(&Rc::as_ptr(node)) {
            return known;
        }
        let below = || node.children.borrow().iter().map(|child| self.prose(child)).sum();
        let prose = own_prose(node).unwrap_or_else(below);
        self.0.insert(Rc::as_ptr(node), (Rc::downgrade(node), prose));
        prose
    }
}

impl Scorer for ByHand {
    fn best_node(&mut self, document: &Handle) -> Option<(Handle, usize)> {
        // `nodes` keeps every node alive, so the scores need no pins.
        let (nodes, mut scores) = (descendants(document), HashMap::<*const Node, usize>::default());
        for node in nodes.iter().rev() {
            self.prose(node);
            for paragraph in node.children.borrow().iter().filter(|child| child.tag() == "p") {
                *scores.entry(Rc::as_ptr(node)).or_default() += self.prose(paragraph);
            }
        }
        let scored = nodes.iter().filter_map(|node| Some((node.clone(), *scores.get(&Rc::as_ptr(node))?)));
        scored.filter(|&(_, score)| score > 0).max_by_key(|&(_, score)| score)
    }

    fn clean_up(&mut self) {
        self.0.retain(|_, (node, _)| node.strong_count() > 0);
    }
}

/// Sections of a few paragraphs each, with emphasis, links and menus.
fn page(mut paragraphs: usize) -> String {
    let (mut rng, mut page) = (fastrand::Rng::with_seed(5), String::new());
    while paragraphs > 0 {
        let count = rng.usize(1..10).min(paragraphs);
        paragraphs -= count;
        page += "<section><ul><li><a href=/>Home</a><li><a href=/ponds>Ponds</a></ul><div><h2>Ducks</h2>";
        for _ in 0..count {
            let [start, end] = [12, 6].map(|most| "ducks swim ".repeat(rng.usize(1..most)));
            let tag = ["em", "a", "code"][rng.usize(..3)];
            page += &format!("<p>{start}<{tag}>and dive</{tag}> {end}</p>\n");
        }
        page += "</div></section>\n";
    }
    page
}

/// Scores a fresh tree twice, as the example does, and cleans up once it has gone. The result is the
/// winner's place in the document, and its score.
fn run(scorer: &mut impl Scorer, page: &str) -> (Duration, Option<(usize, usize)>) {
    let dom = html5ever::parse_document(RcDom::default(), Default::default()).one(page);
    let mut best = None;
    let scoring = timed(|| (0..2).for_each(|_| best = scorer.best_node(&dom.document)));
    let place = |best| descendants(&dom.document).iter().position(|node| Rc::ptr_eq(node, &best));
    let result = best.and_then(|(best, score)| Some((place(best)?, score)));
    drop(dom);
    (scoring + timed(|| scorer.clean_up()), result)
}

fn rows<S: Scorer, Rival: Scorer>(bench: &Bench) {
    let (page, mut scorer) = (page(bench.hosts), S::default());
    bench.program("score a page twice, and clean up", || run(&mut scorer, &page).0);
    assert_eq!(run(&mut scorer, &page).1.unwrap(), run(&mut Rival::default(), &page).1.unwrap());
}
