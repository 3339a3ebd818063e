//! Implementing a trait for tuples.

/// Calls a macro for each length of tuple up to 12, with a type name and an index for each element.
macro_rules! for_all_tuples {
    ($implement:ident) => {
        for_all_tuples!($implement [] A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11);
    };
    ($implement:ident [$($name:ident $index:tt)*]) => {
        $implement!($($name $index),*);
    };
    ($implement:ident [$($name:ident $index:tt)*] $next_name:ident $next_index:tt $($rest:tt)*) => {
        $implement!($($name $index),*);
        for_all_tuples!($implement [$($name $index)* $next_name $next_index] $($rest)*);
    };
}
