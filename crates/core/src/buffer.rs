use std::{fmt, ops::Deref, sync::Arc};

/// A read-only slice that is borrowed, owned, or shared with its owner (a mapped file, say).
///
/// Dereferencing branches on the kind, so a hot loop should take the slice once.
#[derive(Clone)]
pub enum Buffer<'a, T> {
    /// The caller's slice.
    Borrowed(&'a [T]),
    /// A vector of our own.
    Owned(Vec<T>),
    /// Memory that another object keeps alive.
    Shared(Arc<dyn AsRef<[T]> + Send + Sync>),
}

impl<T: Clone> Buffer<'_, T> {
    /// The values as a vector, copied unless they are owned already.
    pub fn into_vec(self) -> Vec<T> {
        match self {
            Self::Owned(values) => values,
            other => other.to_vec(),
        }
    }

    /// The same values, free of any borrow.
    pub fn into_owned(self) -> Buffer<'static, T> {
        match self {
            Self::Shared(owner) => Buffer::Shared(owner),
            other => Buffer::Owned(other.into_vec()),
        }
    }

    /// Borrows the values.
    pub fn view(&self) -> Buffer<'_, T> {
        Buffer::Borrowed(self)
    }
}

impl<T> Deref for Buffer<'_, T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        match self {
            Self::Borrowed(values) => values,
            Self::Owned(values) => values,
            Self::Shared(owner) => (**owner).as_ref(),
        }
    }
}

impl<'a, T> From<&'a [T]> for Buffer<'a, T> {
    fn from(values: &'a [T]) -> Self {
        Self::Borrowed(values)
    }
}

impl<'a, T> From<&'a Vec<T>> for Buffer<'a, T> {
    fn from(values: &'a Vec<T>) -> Self {
        Self::Borrowed(values)
    }
}

impl<'a, T, const N: usize> From<&'a [T; N]> for Buffer<'a, T> {
    fn from(values: &'a [T; N]) -> Self {
        Self::Borrowed(values)
    }
}

impl<T> From<Vec<T>> for Buffer<'_, T> {
    fn from(values: Vec<T>) -> Self {
        Self::Owned(values)
    }
}

impl<T: PartialEq> PartialEq for Buffer<'_, T> {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl<T: fmt::Debug> fmt::Debug for Buffer<'_, T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(formatter)
    }
}

#[cfg(feature = "serde")]
impl<T: serde::Serialize> serde::Serialize for Buffer<'_, T> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (**self).serialize(serializer)
    }
}

#[cfg(feature = "serde")]
impl<'de, T: serde::Deserialize<'de>> serde::Deserialize<'de> for Buffer<'_, T> {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Vec::deserialize(deserializer).map(Self::Owned)
    }
}
