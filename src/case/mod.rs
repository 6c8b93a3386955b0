//! case

pub mod data;
