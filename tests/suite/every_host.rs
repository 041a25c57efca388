//! Repeats a category on `u32`, and the items after it, on each kind of host.
//!
//! The items can use `Flavor` for keys, and `with_hosts`, which lends two new hosts of type `Host`.
//! Kinds share a category where they can, because each one takes long to compile. For the same reason, each
//! way of finding a host's cells has only one flavour without the `exhaustive` feature.

macro_rules! kinds {
    (
        { trait $category:ident $properties:tt $($items:tt)* }
        $module:ident $options:tt $flavor:ident: $($kind:ident: $host:ty = $new:expr;)*
    ) => {
        crate::every_host::kinds!(@ $category $properties { $($items)* } $module $options $flavor $($kind: $host = $new;)*);
    };
    (@ $category:ident $properties:tt $items:tt $module:ident [$($option:ident),*] $flavor:ident $($kind:ident: $host:ty = $new:expr;)*) => {
        mod $module {
            use super::*;

            type Flavor = assoc_core::policy::$flavor;

            #[assoc_core::category(u32 $(, $option)*)]
            trait $category $properties

            $(crate::every_host::kind!($items $kind: $host = $new);)*
        }
    };
}

macro_rules! kind {
    ({ $($items:tt)* } $kind:ident: $host:ty = $new:expr) => {
        mod $kind {
            use super::*;

            type Host<'s> = $host;

            fn with_hosts(test: impl FnOnce(&Host<'_>, &Host<'_>)) {
                let new: for<'s> fn(
                    &'s assoc_core::BasicScope<'static, Flavor>,
                    &'s std::sync::Arc<u32>,
                    &'static u32,
                ) -> Host<'s> = $new;
                let (scope, pointers) = (Default::default(), [1.into(), 2.into()]);
                test(&new(&scope, &pointers[0], &1), &new(&scope, &pointers[1], &2));
            }

            $($items)*
        }
    };
}

macro_rules! views {
    ($tests:tt $scope:ident $handles:ident [$($option:ident)?] $flavor:ident) => {
        crate::every_host::kinds! { $tests $scope [scoped $(, $option)?] $flavor:
            borrowed: assoc_core::View<'s, 'static, assoc_core::Borrowed<'static, u32>, Flavor> =
                |scope, _, number| scope.of(number);
            shared: assoc_core::View<'s, 'static, assoc_core::Shared<'s, std::sync::Arc<u32>>, Flavor> =
                |scope, pointer, _| scope.of_shared(pointer);
        }
        crate::every_host::kinds! { $tests $handles [handle $(, $option)?] $flavor:
            handle: assoc_core::View<'s, 'static, assoc_core::ByHandle<u32>, Flavor> =
                |scope, _, number| scope.of_handle(*number);
        }
    };
}

macro_rules! on_every_sync_host {
    ($($tests:tt)*) => {
        crate::every_host::kinds! { { $($tests)* } atomic [] Atomic:
            arc: std::sync::Arc<u32> = |_, pointer, _| pointer.clone();
            object: assoc_core::Object<u32> = |_, _, number| Host::new(*number);
        }
        #[cfg(feature = "exhaustive")]
        crate::every_host::views!({ $($tests)* } scope handles [] Atomic);
    };
}

macro_rules! on_every_host {
    ($($tests:tt)*) => {
        crate::every_host::on_every_sync_host!($($tests)*);
        #[cfg(feature = "exhaustive")]
        crate::every_host::kinds! { { $($tests)* } nonatomic [nonatomic] Nonatomic:
            rc: std::rc::Rc<u32> = |_, _, number| Host::new(*number);
            local_object: assoc_core::LocalObject<u32> = |_, _, number| Host::new(*number);
        }
        crate::every_host::views!({ $($tests)* } local_scope local_handles [nonatomic] Nonatomic);
    };
}

pub(crate) use {kind, kinds, on_every_host, on_every_sync_host, views};
