//! The last step of a wasm build is a crate of its own, so that it can have its own optimisation
//! level. tabfit is compiled for size, which labels each function that is not marked for speed.
//! The link then runs the optimiser for speed, which spares the labelled ones.

use tabfit as _;
