mod birds {
    use assoc_core::category;

    pub struct Duck(pub u8);

    #[category(Duck)]
    pub trait Plain {
        #[property(assign)]
        fn plain(&self) -> u32;
    }

    #[category(Duck, nonatomic)]
    pub trait Local {
        #[property(assign)]
        fn local(&self) -> u32;
    }

    #[category(Duck, scoped)]
    pub trait Scoped {
        #[property(assign)]
        fn scoped(&self) -> u32;
    }

    #[category(u8, handle)]
    pub trait Handle {
        #[property(assign)]
        fn handle(&self) -> u32;
    }

    #[category(host = std::sync::Arc<Duck>)]
    pub trait Named {
        #[property(assign)]
        fn named(&self) -> u32;
    }
}

use birds::{Duck, Handle, Local, Named, Plain, Scoped};

fn main() {
    Duck(0).plain();
    std::sync::Arc::new(Duck(0)).local();
    Duck(0).scoped();
    0_u8.handle();
    std::rc::Rc::new(Duck(0)).named();
}
