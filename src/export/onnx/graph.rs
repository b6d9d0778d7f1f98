//! Builds a graph node by node. Values are known by their names.

use super::proto::{self, Attribute, Element, Node, Tensor, ValueInfo};

/// The domain of the operators for classical machine learning.
pub const ML: &str = "ai.onnx.ml";

pub struct Graph {
    proto: proto::Graph,
    /// Starts the name of every inner value, and of no input.
    prefix: String,
}

impl Graph {
    pub fn new(input_names: &[String]) -> Self {
        let leading = |name: &String| name.bytes().take_while(|&byte| byte == b'%').count();
        let prefix = "%".repeat(input_names.iter().map(leading).max().unwrap_or(0) + 1);
        Self { proto: proto::Graph { name: "tabfit".to_owned(), ..Default::default() }, prefix }
    }

    pub fn input(&mut self, name: &str, element: Element) {
        self.proto.input.push(ValueInfo::rows(name, element as i32, Some(1)));
    }

    pub fn output(&mut self, name: &str, value: &str, element: i32, width: Option<usize>) {
        self.node(name, "Identity", &[value], Vec::new());
        self.proto.output.push(ValueInfo::rows(name, element, width));
    }

    pub fn constant(&mut self, mut tensor: Tensor) -> String {
        let name = self.fresh_name();
        tensor.name.clone_from(&name);
        self.proto.initializer.push(tensor);
        name
    }

    /// A constant that broadcasts to any shape.
    pub fn number(&mut self, value: f64) -> String {
        self.constant(Tensor::doubles(&[value]))
    }

    pub fn apply(&mut self, operator: &str, inputs: &[&str]) -> String {
        self.apply_with(operator, inputs, Vec::new())
    }

    pub fn apply_with(&mut self, operator: &str, inputs: &[&str], with: Vec<Attribute>) -> String {
        let name = self.fresh_name();
        self.node(&name, operator, inputs, with);
        name
    }

    pub fn cast(&mut self, value: &str, to: Element) -> String {
        self.apply_with("Cast", &[value], vec![Attribute::integer("to", to as i64)])
    }

    /// Joins matrices side by side.
    pub fn join(&mut self, values: &[String]) -> String {
        let values: Vec<&str> = values.iter().map(String::as_str).collect();
        self.apply_with("Concat", &values, vec![Attribute::integer("axis", 1)])
    }

    pub fn finish(self) -> proto::Graph {
        self.proto
    }

    fn node(&mut self, output: &str, operator: &str, inputs: &[&str], attribute: Vec<Attribute>) {
        let domain = if matches!(operator, "LabelEncoder" | "TreeEnsemble") { ML } else { "" };
        self.proto.node.push(Node {
            input: inputs.iter().map(|&input| input.to_owned()).collect(),
            output: vec![output.to_owned()],
            op_type: operator.to_owned(),
            attribute,
            domain: domain.to_owned(),
        });
    }

    fn fresh_name(&self) -> String {
        format!("{}{}", self.prefix, self.proto.node.len() + self.proto.initializer.len())
    }
}
