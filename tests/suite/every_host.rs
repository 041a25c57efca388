//! Repeats a set of tests on each kind of host.
//!
//! The given macro is called in a module for each kind, with the arguments of a category on `u32`.
//! That module has `Flavor` for keys, and `with_hosts`, which lends two new hosts of type `Host`.

macro_rules! kind {
    ($tests:ident, $module:ident [$($option:ident),*] $flavor:ident, $host:ty, |$scope:pat_param, $pointer:pat_param, $number:pat_param| $new:expr) => {
        mod $module {
            use super::*;

            type Flavor = assoc_core::policy::$flavor;
            type Host<'s> = $host;

            fn with_hosts(test: impl FnOnce(&Host<'_>, &Host<'_>)) {
                fn new<'s>(
                    $scope: &'s assoc_core::BasicScope<'static, Flavor>,
                    $pointer: &'s std::sync::Arc<u32>,
                    $number: &'static u32,
                ) -> Host<'s> {
                    $new
                }
                let (scope, pointers) = (Default::default(), [1.into(), 2.into()]);
                test(&new(&scope, &pointers[0], &1), &new(&scope, &pointers[1], &2));
            }

            $tests!(u32 $(, $option)*);
        }
    };
}

macro_rules! views {
    ($tests:ident, $borrowed:ident $shared:ident $handle:ident [$($option:ident)?] $flavor:ident) => {
        crate::every_host::kind!($tests, $borrowed [scoped $(, $option)?] $flavor,
            assoc_core::View<'s, 'static, assoc_core::Borrowed<'static, u32>, Flavor>,
            |scope, _, number| scope.of(number));
        crate::every_host::kind!($tests, $shared [scoped $(, $option)?] $flavor,
            assoc_core::View<'s, 'static, assoc_core::Shared<'s, std::sync::Arc<u32>>, Flavor>,
            |scope, pointer, _| scope.of_shared(pointer));
        crate::every_host::kind!($tests, $handle [handle $(, $option)?] $flavor,
            assoc_core::View<'s, 'static, assoc_core::ByHandle<u32>, Flavor>,
            |scope, _, number| scope.of_handle(*number));
    };
}

macro_rules! on_every_sync_host {
    ($tests:ident) => {
        crate::every_host::kind!($tests, arc [] Atomic, std::sync::Arc<u32>, |_, pointer, _| pointer.clone());
        crate::every_host::kind!($tests, object [] Atomic, assoc_core::Object<u32>, |_, _, number| Host::new(*number));
        crate::every_host::views!($tests, borrowed shared handle [] Atomic);
    };
}

macro_rules! on_every_host {
    ($tests:ident) => {
        crate::every_host::on_every_sync_host!($tests);
        crate::every_host::kind!($tests, rc [nonatomic] Nonatomic, std::rc::Rc<u32>, |_, _, number| Host::new(*number));
        crate::every_host::kind!($tests, local_object [nonatomic] Nonatomic, assoc_core::LocalObject<u32>, |_, _, number| Host::new(*number));
        crate::every_host::views!($tests, local_borrowed local_shared local_handle [nonatomic] Nonatomic);
    };
}

pub(crate) use {kind, on_every_host, on_every_sync_host, views};
