//! handout
