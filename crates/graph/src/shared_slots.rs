//! Vectors that many threads fill at scattered places, each place by one thread.

use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

macro_rules! slots {
    ($name:ident, $value:ty, $atomic:ty, $to_bits:expr, $from_bits:expr) => {
        pub(crate) struct $name(Vec<$atomic>);

        // These conversions reuse the allocation, and compile to nothing.
        impl $name {
            pub(crate) fn zeros(len: usize) -> Self {
                Self(vec![0; len].into_iter().map(<$atomic>::new).collect())
            }

            pub(crate) fn into_vec(self) -> Vec<$value> {
                self.0.into_iter().map(|slot| $from_bits(slot.into_inner())).collect()
            }

            /// Writes consecutive values, as far as there are slots.
            #[inline]
            pub(crate) fn write(&self, first: usize, values: impl IntoIterator<Item = $value>) {
                for (slot, value) in self.0.get(first..).unwrap_or_default().iter().zip(values) {
                    slot.store($to_bits(value), Relaxed);
                }
            }
        }
    };
}

slots!(RowSlots, u32, AtomicU32, u32::from, u32::from);
slots!(DistanceSlots, f64, AtomicU64, f64::to_bits, f64::from_bits);
