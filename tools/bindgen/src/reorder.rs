//! Puts a module's functions in the order of their names, and drops the names. Copies of one
//! generic function then lie within gzip's window, which saves 4%.

use std::convert::Infallible;
use std::error::Error;

use wasm_encoder::reencode::{self, Reencode};
use wasm_encoder::{CodeSection, FunctionSection, Module};
use wasmparser::{
    CodeSectionReader, CustomSectionReader, FunctionSectionReader, KnownCustom, Name, Parser,
    Payload, TypeRef,
};

pub fn by_name(wasm: &[u8]) -> Result<Vec<u8>, Box<dyn Error>> {
    let (mut imported, mut names) = (0, Vec::new());
    for payload in Parser::new(0).parse_all(wasm) {
        match payload? {
            Payload::ImportSection(imports) => {
                for import in imports.into_imports() {
                    imported += usize::from(matches!(import?.ty, TypeRef::Func(_)));
                }
            }
            Payload::FunctionSection(types) => names = vec![""; imported + types.count() as usize],
            Payload::CustomSection(section) => read_names(&section, &mut names)?,
            _ => {}
        }
    }
    let mut order: Vec<usize> = (0..names.len() - imported).collect();
    order.sort_by_key(|&own| names[imported + own]);
    let mut new_index: Vec<u32> = (0..names.len() as u32).collect();
    for (place, &own) in order.iter().enumerate() {
        new_index[imported + own] = (imported + place) as u32;
    }
    let mut module = Module::new();
    Reordering { order, new_index }.parse_core_module(&mut module, Parser::new(0), wasm)?;
    Ok(module.finish())
}

fn read_names<'a>(
    section: &CustomSectionReader<'a>,
    names: &mut [&'a str],
) -> wasmparser::Result<()> {
    let KnownCustom::Name(parts) = section.as_known() else { return Ok(()) };
    for part in parts {
        if let Name::Function(functions) = part? {
            for function in functions {
                let function = function?;
                names[function.index as usize] = function.name;
            }
        }
    }
    Ok(())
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

    fn parse_custom_section(&mut self, _: &mut Module, _: CustomSectionReader) -> Outcome {
        Ok(())
    }
}
