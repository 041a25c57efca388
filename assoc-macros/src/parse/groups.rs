//! Keeps the precedence of `macro_rules!` fragments.
//!
//! A `$e:expr` or `$t:ty` arrives in an invisible group, which the compiler ignores in a macro's
//! output. `$e * 2` would become `1 + 2 * 2`.

use syn::visit_mut::{self, VisitMut};
use syn::{Expr, ItemTrait, Type, TypeReference, parse_quote};

pub(super) fn make_visible(item: &mut ItemTrait) {
    Groups.visit_item_trait_mut(item);
}

struct Groups;

impl VisitMut for Groups {
    /// Without the group, syn adds parentheses wherever they are needed.
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        visit_mut::visit_expr_mut(self, expr);
        if let Expr::Group(group) = expr {
            if group.attrs.is_empty() {
                *expr = (*group.expr).clone();
            }
        }
    }

    fn visit_type_reference_mut(&mut self, reference: &mut TypeReference) {
        visit_mut::visit_type_reference_mut(self, reference);
        if let Type::Group(group) = &*reference.elem {
            if let Type::TraitObject(object) = &*group.elem {
                *reference.elem = parse_quote!((#object));
            }
        }
    }
}
