//! Recognises std's owning types of plain data, whose destructors only free memory.
//!
//! Generic code cannot match on a type's shape, but it can read its name. Nothing unsafe depends on
//! the answer, and a name that is not recognised only sends its values to the library's thread.

const PRIMITIVES: &str = "bool char str f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize";
/// Not `Arc` or `Rc`, which may own a host.
const OWNERS: &str = "Option Result Box Cow String Vec VecDeque BTreeMap BTreeSet BinaryHeap LinkedList \
    HashMap HashSet RandomState CString CStr OsString OsStr PathBuf Path Cell RefCell Mutex RwLock Duration Instant";

pub(crate) fn is_plain(type_name: &str) -> bool {
    let is_listed = |list: &str, word| list.split(' ').any(|listed| listed == word);
    let is_std = |path: &str| ["core::", "alloc::", "std::"].iter().any(|root| path.starts_with(root));
    let mut paths = type_name
        .split(|c: char| !(c.is_alphanumeric() || "_:'".contains(c)))
        .filter(|path| !path.is_empty());
    let outermost = type_name.strip_prefix("core::option::Option<").unwrap_or(type_name);
    // A `Weak` never drops its target.
    ["alloc::sync::Weak<", "alloc::rc::Weak<"].iter().any(|weak| outermost.starts_with(weak))
        || paths.all(|path| match path.rsplit_once("::") {
            Some((_, name)) => is_std(path) && is_listed(OWNERS, name),
            None => {
                path.starts_with(|c: char| c == '\'' || c.is_ascii_digit()) || is_listed(PRIMITIVES, path)
            }
        })
}

#[cfg(all(test, not(assoc_loom)))]
mod tests {
    use std::any::type_name as name;
    use std::borrow::Cow;
    use std::collections::HashMap;
    use std::fs::File;
    use std::sync::{Arc, Weak};

    use super::is_plain;

    #[test]
    fn only_std_owners_of_plain_data_are_plain() {
        struct Vec;

        let plain = [
            name::<Option<String>>(),
            name::<HashMap<Box<str>, ([u8; 4], &f32)>>(),
            name::<Cow<'static, str>>(),
            name::<Option<Weak<File>>>(),
        ];
        let others = [name::<Option<File>>(), name::<Vec>(), name::<Box<dyn Send>>(), name::<[Arc<u8>; 2]>()];
        assert_eq!((plain.map(is_plain), others.map(is_plain)), ([true; 4], [false; 4]));
    }
}
