//! The instruction set that kernels use, picked at run time.
//!
//! It is the best that the processor has, unless the environment variable `RYVAS_SIMD` holds it to `avx2`
//! or `baseline`. Results do not depend on it.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

pub use fearless_simd::{Level, Simd};

static LEVELS: LazyLock<Vec<(&str, Level)>> = LazyLock::new(|| {
    let mut levels = Vec::new();
    #[cfg(target_arch = "x86_64")]
    {
        levels.extend(Level::new().as_avx512().map(|simd| ("avx512", simd.level())));
        levels.extend(Level::new().as_avx2().map(|simd| ("avx2", simd.level())));
    }
    levels.push(("baseline", Level::baseline()));
    levels
});

static CHOSEN: LazyLock<AtomicUsize> = LazyLock::new(|| {
    let wanted = std::env::var("RYVAS_SIMD").unwrap_or_default();
    AtomicUsize::new(LEVELS.iter().position(|(name, _)| wanted.eq_ignore_ascii_case(name)).unwrap_or(0))
});

/// The level in use.
#[inline]
pub fn level() -> Level {
    LEVELS[CHOSEN.load(Relaxed)].1
}

/// Runs `test` with the whole process held to each level of this processor in turn, and passes its name.
pub fn for_each_level(mut test: impl FnMut(&str)) {
    static ONE_AT_A_TIME: std::sync::Mutex<()> = std::sync::Mutex::new(());
    let _turn = ONE_AT_A_TIME.lock();
    let before = CHOSEN.load(Relaxed);
    for (index, (name, _)) in LEVELS.iter().enumerate() {
        CHOSEN.store(index, Relaxed);
        test(name);
    }
    CHOSEN.store(before, Relaxed);
}

/// Whether the registers hold 32 vectors of 512 bits. At other levels they hold a quarter of that, or less, and a
/// kernel must keep fewer sums in them.
pub const fn has_ample_registers<S: Simd>() -> bool {
    size_of::<S::f32s>() >= 64
}

/// Asks for `values` to be brought into the cache.
#[inline(always)]
pub fn prefetch<T>(values: &[T]) {
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        fearless_simd::kernel!(
            #[inline(always)]
            fn line(_simd: Sse2, address: *const i8) {
                _mm_prefetch::<_MM_HINT_T0>(address);
            }
        );
        let Some(simd) = Level::baseline().as_sse2() else { return };
        for value in values.iter().step_by((64 / size_of::<T>().max(1)).max(1)) {
            line(simd, std::ptr::from_ref(value).cast());
        }
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = values;
}

#[doc(hidden)]
#[cfg(target_arch = "x86_64")]
pub fn baseline() -> fearless_simd::x86::Sse2 {
    Level::new().as_sse2().expect("every x86-64 processor has SSE2")
}

/// Compiles `$body` once for each level, and runs the one in use: `vectorized!(simd => kernel(simd, rows))`.
///
/// Only code that is inlined into `$body` gets the instruction set, so mark kernels `#[inline(always)]`, and
/// dispatch inside a rayon closure, not around it.
#[cfg(target_arch = "x86_64")]
#[macro_export]
macro_rules! vectorized {
    ($simd:pat => $body:expr) => {
        match $crate::simd::level() {
            $crate::simd::Level::Avx512(token) => $crate::vectorized!(@with token, $simd => $body),
            $crate::simd::Level::Avx2(token) => $crate::vectorized!(@with token, $simd => $body),
            _ => $crate::vectorized!(@with $crate::simd::baseline(), $simd => $body),
        }
    };
    (@with $token:expr, $simd:pat => $body:expr) => {{
        let token = $token;
        let $simd = token;
        $crate::simd::Simd::vectorize(token, #[inline(always)] || $body)
    }};
}

/// Compiles `$body` for the processor's vector instructions: `vectorized!(simd => kernel(simd, rows))`.
#[cfg(not(target_arch = "x86_64"))]
#[macro_export]
macro_rules! vectorized {
    ($simd:pat => $body:expr) => {
        $crate::simd::dispatch!($crate::simd::level(), $simd => $body)
    };
}

#[doc(hidden)]
pub use fearless_simd::dispatch;
