//! Results and templates → the report's text and figures.

use std::sync::Arc;

use serde_json::Value;

use crate::analysis::Analysis;
use crate::document::Body;
use crate::error::Result;
use crate::files::{Files, Inputs};

#[derive(Default)]
pub struct Drawings;
pub struct Templates;

impl Templates {
    pub fn read(_: &Inputs, _: &[String]) -> Result<Self> {
        Ok(Self)
    }
    pub fn front(&self, _: &[Value]) -> Result<Body> {
        Ok(Body::default())
    }
    pub fn chapter(&self, _: &Arc<Analysis>, _: &Value, _: &mut Drawings) -> Result<(Body, Files)> {
        Ok(Default::default())
    }
}
