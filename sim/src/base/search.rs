//! Searching the short lists that the rules of a tick read.

/// The entry with this key, in a list that is in order of key. A short list is quicker to read than to halve.
#[inline(always)]
pub(crate) fn find_sorted<T, K: Ord>(list: &[T], key: K, key_of: impl Fn(&T) -> K) -> Option<&T> {
    if list.len() <= 8 {
        return list.iter().find(|entry| key_of(entry) == key);
    }
    list.binary_search_by_key(&key, key_of).ok().map(|found| &list[found])
}
