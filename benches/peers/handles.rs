//! The scopes' rows for hosts that are handles, against maps keyed by the same handles.

use assoc_core::LocalScope;
use roxmltree::{Document, Node};

use crate::harness::{Case, group};
use crate::layout::EVERY_SIZE;
use crate::maps::Local;
use crate::passes::{HashMaps, Identified, category_pass};
use crate::scopes::rows;

type XmlNode = Node<'static, 'static>;

category_pass!(LocalScope<'static>, u32, nonatomic, (u32, handle), of_handle(*));
category_pass!(LocalScope<'static>, XmlNode, nonatomic, (Node<'a, 'a>, handle)<'a>, of_handle(*));

macro_rules! by_value {
    ($($handle:ty),*) => {$(
        impl Identified for $handle {
            type Id = Self;

            #[inline(always)]
            fn id(&self) -> Self {
                *self
            }
        }
    )*};
}

by_value!(u32, XmlNode);

pub fn groups() -> Vec<Vec<Case>> {
    macro_rules! compare {
        ($handles:ident) => {
            &[
                ("macro", |bench| rows::<_, LocalScope>(bench, &$handles(bench.hosts))),
                (Local::NAME, |bench| rows::<_, HashMaps<_>>(bench, &$handles(bench.hosts))),
            ]
        };
    }
    vec![
        group("handles-u32", EVERY_SIZE, compare!(ids)),
        group("handles-xml", EVERY_SIZE, compare!(elements)),
    ]
}

fn ids(count: usize) -> Vec<u32> {
    (0..).take(count).collect()
}

fn elements(count: usize) -> Vec<XmlNode> {
    let text = format!("<pond>{}</pond>", "<duck/>".repeat(count)).leak();
    Box::leak(Box::new(Document::parse(text).unwrap())).root_element().children().collect()
}
