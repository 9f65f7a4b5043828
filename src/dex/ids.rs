//! Indices into a file's pool. An id means nothing in another file.

/// One of the pool's tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Table {
    String,
    Type,
    Proto,
    Field,
    Method,
    MethodHandle,
    CallSite,
}

/// One `T` for each [`Table`], indexed by `table as usize`.
pub(super) type PerTable<T> = [T; 7];

/// What the format writes for an absent string or type.
pub(super) const NO_INDEX: u32 = u32::MAX;

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub(super) u32);

        impl $name {
            /// The position in its table, for side tables kept as vectors.
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

ids! {
    /// A string.
    StringId;
    /// A type.
    TypeId;
    /// A method's parameter and return types.
    ProtoId;
    /// A reference to a field.
    FieldId;
    /// A reference to a method.
    MethodId;
    /// A method handle.
    MethodHandleId;
    /// The bootstrap arguments of an `invoke-custom`.
    CallSiteId;
}
