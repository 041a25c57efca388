//! Reports the most complex functions of a Rust file, in two passes over syn's tree: `lint [FILE]`.
//!
//! Each branch or loop costs one, plus one for each that it is nested in. An `else if` continues
//! its chain rather than nesting.

use std::cmp::Reverse;
use std::error::Error;
use std::ffi::OsStr;
use std::process::ExitCode;
use std::{env, fs, ptr};

use assoc_core::{LocalScope, category};
use syn::visit::{self, Visit};
use syn::{Block, Expr, Ident};

#[category(Expr, scoped)]
trait Tree<'a> {
    #[property(nonatomic, assign)]
    fn parent(&self) -> Option<&'a Expr>;
    #[property(assign)]
    fn depth(&self) -> usize;

    fn link(&self, parent: Option<&'a Expr>, depth: usize) {
        self.set_parent(parent);
        self.set_depth(depth);
        for child in children(self.get()) {
            self.scope().of(child).link(Some(self.get()), depth + nesting(self, child));
        }
    }

    #[property(lazy)]
    fn complexity(&self) -> usize {
        let below = children(self.get()).into_iter().map(|child| self.scope().of(child).complexity());
        cost(self, self.parent(), self.depth()) + below.sum::<usize>()
    }
}

/// The complexity of a function whose body has these expressions.
pub fn complexity(roots: &[&Expr]) -> usize {
    let pass = LocalScope::new();
    roots.iter().for_each(|&root| pass.of(root).link(None, 0));
    roots.iter().map(|&root| pass.of(root).complexity()).sum()
}

fn is_branch(expr: &Expr) -> bool {
    matches!(expr, Expr::If(_) | Expr::Match(_) | Expr::ForLoop(_) | Expr::While(_) | Expr::Loop(_))
}

fn is_else_if(parent: &Expr, expr: &Expr) -> bool {
    let Expr::If(syn::ExprIf { else_branch: Some((_, branch)), .. }) = parent else { return false };
    matches!(expr, Expr::If(_)) && ptr::eq(&**branch, expr)
}

/// How much deeper than its parent a child is.
pub fn nesting(parent: &Expr, child: &Expr) -> usize {
    usize::from(is_branch(parent) && !is_else_if(parent, child))
}

/// What an expression adds by itself.
pub fn cost(expr: &Expr, parent: Option<&Expr>, depth: usize) -> usize {
    if parent.is_some_and(|parent| is_else_if(parent, expr)) {
        1
    } else {
        usize::from(is_branch(expr)) * (1 + depth)
    }
}

/// Gathers expressions without entering them, or any nested function.
struct Outermost<'a>(Vec<&'a Expr>);

impl<'a> Visit<'a> for Outermost<'a> {
    fn visit_expr(&mut self, expr: &'a Expr) {
        self.0.push(expr);
    }

    fn visit_item(&mut self, _: &'a syn::Item) {}
}

/// The expressions directly inside `expr`.
pub fn children(expr: &Expr) -> Vec<&Expr> {
    let mut found = Outermost(Vec::new());
    visit::visit_expr(&mut found, expr);
    found.0
}

/// Each function's name, and the expressions of its body.
#[derive(Default)]
pub struct Functions<'a>(pub Vec<(&'a Ident, Vec<&'a Expr>)>);

impl<'a> Functions<'a> {
    fn add(&mut self, name: &'a Ident, body: &'a Block) {
        let mut roots = Outermost(Vec::new());
        roots.visit_block(body);
        self.0.push((name, roots.0));
        self.visit_block(body);
    }
}

impl<'a> Visit<'a> for Functions<'a> {
    fn visit_item_fn(&mut self, function: &'a syn::ItemFn) {
        self.add(&function.sig.ident, &function.block);
    }

    fn visit_impl_item_fn(&mut self, function: &'a syn::ImplItemFn) {
        self.add(&function.sig.ident, &function.block);
    }

    fn visit_trait_item_fn(&mut self, function: &'a syn::TraitItemFn) {
        function.default.iter().for_each(|body| self.add(&function.sig.ident, body));
    }
}

fn report(path: Option<&OsStr>) -> Result<(), Box<dyn Error>> {
    let source = path.map_or_else(|| Ok(include_str!("lint.rs").into()), fs::read_to_string)?;
    let file = syn::parse_file(&source)
        .map_err(|error| format!("line {}: not Rust: {error}", error.span().start().line))?;
    let mut functions = Functions::default();
    functions.visit_file(&file);

    let mut rows: Vec<_> = functions.0.iter().map(|(name, roots)| (name, complexity(roots))).collect();
    rows.sort_by_key(|&(_, complexity)| Reverse(complexity));
    println!("{} functions; the most complex:", rows.len());
    for (name, complexity) in rows.iter().take(5) {
        println!("{complexity:4}  {name} (line {})", name.span().start().line);
    }
    Ok(())
}

fn main() -> ExitCode {
    let path = env::args_os().nth(1);
    let Err(error) = report(path.as_deref()) else { return ExitCode::SUCCESS };
    eprintln!("{}: {error}", path.unwrap_or_default().display());
    ExitCode::FAILURE
}
