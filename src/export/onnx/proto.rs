//! The messages of onnx.proto, with the fields that tabfit writes.

use prost::Message;

#[derive(Clone, Copy, PartialEq)]
pub enum Element {
    Float = 1,
    Byte = 2,
    Integer = 7,
    Text = 8,
    Boolean = 9,
    Double = 11,
}

#[derive(Message)]
pub struct Model {
    #[prost(int64, tag = 1)]
    pub ir_version: i64,
    #[prost(string, tag = 2)]
    pub producer_name: String,
    #[prost(string, tag = 3)]
    pub producer_version: String,
    #[prost(message, required, tag = 7)]
    pub graph: Graph,
    #[prost(message, repeated, tag = 8)]
    pub opset_import: Vec<OperatorSet>,
    #[prost(message, repeated, tag = 14)]
    pub metadata_props: Vec<Entry>,
}

#[derive(Message)]
pub struct OperatorSet {
    #[prost(string, required, tag = 1)]
    pub domain: String,
    #[prost(int64, tag = 2)]
    pub version: i64,
}

#[derive(Message)]
pub struct Entry {
    #[prost(string, tag = 1)]
    pub key: String,
    #[prost(string, tag = 2)]
    pub value: String,
}

#[derive(Message)]
pub struct Graph {
    #[prost(message, repeated, tag = 1)]
    pub node: Vec<Node>,
    #[prost(string, tag = 2)]
    pub name: String,
    #[prost(message, repeated, tag = 5)]
    pub initializer: Vec<Tensor>,
    #[prost(message, repeated, tag = 11)]
    pub input: Vec<ValueInfo>,
    #[prost(message, repeated, tag = 12)]
    pub output: Vec<ValueInfo>,
}

#[derive(Message)]
pub struct Node {
    #[prost(string, repeated, tag = 1)]
    pub input: Vec<String>,
    #[prost(string, repeated, tag = 2)]
    pub output: Vec<String>,
    #[prost(string, tag = 4)]
    pub op_type: String,
    #[prost(message, repeated, tag = 5)]
    pub attribute: Vec<Attribute>,
    #[prost(string, tag = 7)]
    pub domain: String,
}

#[derive(Message)]
pub struct Attribute {
    #[prost(string, tag = 1)]
    name: String,
    #[prost(int64, optional, tag = 3)]
    i: Option<i64>,
    #[prost(message, optional, tag = 5)]
    t: Option<Tensor>,
    #[prost(int64, repeated, tag = 8)]
    ints: Vec<i64>,
    #[prost(string, repeated, tag = 9)]
    strings: Vec<String>,
    /// Which of the fields above holds the value.
    #[prost(int32, tag = 20)]
    kind: i32,
}

impl Attribute {
    fn empty(name: &str, kind: i32) -> Self {
        Self { name: name.to_owned(), kind, ..Self::default() }
    }

    pub fn integer(name: &str, value: i64) -> Self {
        Self { i: Some(value), ..Self::empty(name, 2) }
    }

    pub fn tensor(name: &str, value: Tensor) -> Self {
        Self { t: Some(value), ..Self::empty(name, 4) }
    }

    pub fn integers(name: &str, ints: Vec<i64>) -> Self {
        Self { ints, ..Self::empty(name, 7) }
    }

    pub fn texts(name: &str, strings: Vec<String>) -> Self {
        Self { strings, ..Self::empty(name, 8) }
    }
}

#[derive(Message)]
pub struct Tensor {
    #[prost(int64, repeated, tag = 1)]
    pub dims: Vec<i64>,
    #[prost(int32, tag = 2)]
    pub data_type: i32,
    #[prost(string, repeated, tag = 6)]
    string_data: Vec<String>,
    #[prost(string, tag = 8)]
    pub name: String,
    #[prost(bytes = "vec", tag = 9)]
    raw_data: Vec<u8>,
}

impl Tensor {
    /// A vector of `length` elements, given as little-endian bytes.
    pub fn raw(element: Element, length: usize, raw_data: Vec<u8>) -> Self {
        Self { dims: vec![length as i64], data_type: element as i32, raw_data, ..Self::default() }
    }

    pub fn doubles(values: &[f64]) -> Self {
        let bytes = values.iter().flat_map(|value| value.to_le_bytes()).collect();
        Self::raw(Element::Double, values.len(), bytes)
    }

    pub fn integers(values: &[i64]) -> Self {
        let bytes = values.iter().flat_map(|value| value.to_le_bytes()).collect();
        Self::raw(Element::Integer, values.len(), bytes)
    }

    pub fn texts(string_data: Vec<String>) -> Self {
        let empty = Self::raw(Element::Text, string_data.len(), Vec::new());
        Self { string_data, ..empty }
    }

    /// A row-major matrix.
    pub fn matrix(values: &[f64], columns: usize) -> Self {
        let dims = vec![(values.len() / columns) as i64, columns as i64];
        Self { dims, ..Self::doubles(values) }
    }
}

#[derive(Message)]
pub struct ValueInfo {
    #[prost(string, tag = 1)]
    name: String,
    #[prost(message, required, tag = 2)]
    kind: Type,
}

impl ValueInfo {
    /// A tensor of shape [N], or [N, width].
    pub fn rows(name: &str, elem_type: i32, width: Option<usize>) -> Self {
        let mut dim = vec![Dimension { value: 0, param: "N".to_owned() }];
        dim.extend(width.map(|width| Dimension { value: width as i64, param: String::new() }));
        let tensor_type = TensorType { elem_type, shape: Shape { dim } };
        Self { name: name.to_owned(), kind: Type { tensor_type } }
    }
}

#[derive(Message)]
struct Type {
    #[prost(message, required, tag = 1)]
    tensor_type: TensorType,
}

#[derive(Message)]
struct TensorType {
    #[prost(int32, tag = 1)]
    elem_type: i32,
    #[prost(message, required, tag = 2)]
    shape: Shape,
}

#[derive(Message)]
struct Shape {
    #[prost(message, repeated, tag = 1)]
    dim: Vec<Dimension>,
}

#[derive(Message)]
struct Dimension {
    #[prost(int64, tag = 1)]
    value: i64,
    #[prost(string, tag = 2)]
    param: String,
}
