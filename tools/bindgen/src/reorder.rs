//! Puts a module's like functions side by side, within gzip's window. That saves 7%.

use std::convert::Infallible;
use std::error::Error;

use wasm_encoder::reencode::{self, Reencode};
use wasm_encoder::{CodeSection, FunctionSection, Module};
use wasmparser::{CodeSectionReader, FunctionSectionReader, Parser, Payload, TypeRef};

use crate::likeness;

/// The module must have no names, which would keep their old indices.
pub fn by_likeness(wasm: &[u8]) -> Result<Vec<u8>, Box<dyn Error>> {
    let (mut imported, mut bodies) = (0, Vec::new());
    for payload in Parser::new(0).parse_all(wasm) {
        match payload? {
            Payload::ImportSection(imports) => {
                for import in imports.into_imports() {
                    imported += usize::from(matches!(import?.ty, TypeRef::Func(_)));
                }
            }
            Payload::CodeSectionEntry(body) => bodies.push(body.as_bytes()),
            _ => {}
        }
    }
    let order = likeness::order(&bodies);
    let mut new_index: Vec<u32> = (0..(imported + bodies.len()) as u32).collect();
    for (place, &own) in order.iter().enumerate() {
        new_index[imported + own] = (imported + place) as u32;
    }
    let mut module = Module::new();
    Reordering { order, new_index }.parse_core_module(&mut module, Parser::new(0), wasm)?;
    Ok(module.finish())
}

struct Reordering {
    /// The module's own functions, by their old positions.
    order: Vec<usize>,
    /// By the old index, which counts imported functions too.
    new_index: Vec<u32>,
}

type Outcome<T = ()> = Result<T, reencode::Error>;

impl Reencode for Reordering {
    type Error = Infallible;

    fn function_index(&mut self, old: u32) -> Outcome<u32> {
        Ok(self.new_index[old as usize])
    }

    fn parse_function_section(
        &mut self,
        new: &mut FunctionSection,
        old: FunctionSectionReader,
    ) -> Outcome {
        let types = old.into_iter().collect::<Result<Vec<_>, _>>()?;
        for &own in &self.order {
            new.function(types[own]);
        }
        Ok(())
    }

    fn parse_code_section(&mut self, new: &mut CodeSection, old: CodeSectionReader) -> Outcome {
        let bodies = old.into_iter().collect::<Result<Vec<_>, _>>()?;
        let order = self.order.clone();
        order.into_iter().try_for_each(|own| self.parse_function_body(new, bodies[own].clone()))
    }
}
