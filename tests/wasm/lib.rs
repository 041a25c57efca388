//! The Duck, and enough hosts to need the index and the sweep, with 32-bit addresses.

use std::ffi::{CString, c_char};
use std::sync::Arc;

use assoc_core::{Key, LocalScope, policy};

#[expect(dead_code, reason = "its `main` cannot print here")]
#[path = "../../examples/duck.rs"]
mod duck;

static LEN: Key<usize, policy::Assign> = Key::new();

/// Returns the Duck's line. A failed check traps.
#[unsafe(no_mangle)]
pub extern "C" fn run() -> *const c_char {
    let hosts: Vec<Arc<[u8]>> = (0..20_000).map(|n| vec![0; n % 5000].into()).collect();
    let scope = LocalScope::new();
    for host in &hosts {
        assert_eq!(LEN.replace(host, Some(host.len())), None);
        assert_eq!(LEN.replace(&scope.of(host), Some(1)), None);
        assert_eq!(LEN.replace(&Arc::new(()), Some(0)), None);
    }
    assert!(
        hosts.iter().all(|host| LEN.get(host) == Some(host.len()) && LEN.get(&scope.of(host)) == Some(1))
    );
    assert!(assoc_core::stats().hosts < 21_000);
    drop(scope);
    drop(hosts);
    assoc_core::collect();
    assert_eq!(assoc_core::stats().hosts, 0);
    CString::new(duck::painted_duck()).unwrap().into_raw()
}
