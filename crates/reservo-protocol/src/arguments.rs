//! Decodes tool arguments as models send them: by their declared type, wherever that loses nothing.

use std::borrow::Cow;
use std::fmt::{self, Display};

use serde::de::{self, DeserializeOwned, DeserializeSeed, IntoDeserializer, Visitor};
use serde::{Deserializer, forward_to_deserialize_any};
use serde_json::value::RawValue;

use crate::ToolError;
use crate::envelope::Text;

pub(crate) fn decode<T: DeserializeOwned>(json: &str) -> Result<T, ToolError> {
    T::deserialize(Lenient(json))
        .map_err(|Fault { path, problem }| ToolError::invalid_argument(path.as_deref().unwrap_or("arguments"), problem))
}

#[derive(Debug, thiserror::Error)]
#[error("{problem}")]
struct Fault {
    path: Option<String>,
    problem: String,
}

impl Fault {
    fn new(problem: impl Into<String>) -> Self {
        Self { path: None, problem: problem.into() }
    }

    fn within(self, name: &str) -> Self {
        let path = self.path.map_or_else(|| name.to_owned(), |inner| format!("{name}.{inner}"));
        Self { path: Some(path), ..self }
    }
}

impl de::Error for Fault {
    fn custom<T: Display>(problem: T) -> Self {
        Self::new(format!("is not valid: {problem}"))
    }

    fn missing_field(field: &'static str) -> Self {
        Self::new("is required").within(field)
    }

    fn duplicate_field(field: &'static str) -> Self {
        Self::new("is given twice").within(field)
    }

    fn unknown_field(field: &str, known: &'static [&'static str]) -> Self {
        Self::new(format!("is not an argument here. The arguments are: {}", known.join(", "))).within(&shorten(field))
    }

    fn unknown_variant(given: &str, known: &'static [&'static str]) -> Self {
        Self::new(format!("must be one of {}, not \"{}\"", known.join(", "), shorten(given)))
    }
}

fn shorten(text: &str) -> String {
    text.chars().take(60).collect()
}

/// One JSON value, still as text.
#[derive(Clone, Copy)]
struct Lenient<'a>(&'a str);

impl<'a> Lenient<'a> {
    fn is_absent(self) -> bool {
        matches!(self.0, "null" | r#""null""#) || self.unquoted().is_ok_and(|text| text.trim().is_empty())
    }

    /// The contents of a string, or any other value as it was written.
    fn unquoted(self) -> Result<Cow<'a, str>, Fault> {
        match self.0.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
            None => Ok(Cow::Borrowed(self.0)),
            Some(plain) if !plain.contains('\\') => Ok(Cow::Borrowed(plain)),
            Some(_) => serde_json::from_str(self.0).map(Cow::Owned).map_err(|_| self.must_be("valid Unicode text")),
        }
    }

    fn must_be(self, expected: &str) -> Fault {
        Fault::new(format!("must be {expected}, not {}", shorten(self.0)))
    }

    fn text(self) -> Result<Cow<'a, str>, Fault> {
        if self.0.starts_with(['[', '{']) { Err(self.must_be("text")) } else { self.unquoted() }
    }

    fn integer<T: TryFrom<i128>>(self, min: impl Display, max: impl Display) -> Result<T, Fault> {
        let text = self.unquoted()?;
        let (whole, fraction) = text.trim().split_once('.').unwrap_or((text.trim(), ""));
        let number = whole.parse::<i128>().ok().filter(|_| fraction.bytes().all(|digit| digit == b'0'));
        let number = number.ok_or_else(|| self.must_be("a whole number"))?;
        T::try_from(number).map_err(|_| self.must_be(&format!("a whole number from {min} to {max}")))
    }

    fn visit_object<'de, V: Visitor<'de>>(
        self,
        known: Option<&'static [&'static str]>,
        visitor: V,
    ) -> Result<V::Value, Fault> {
        let json = self.unquoted()?;
        let entries = serde_json::Deserializer::from_str(&json)
            .deserialize_map(CollectEntries)
            .map_err(|_| self.must_be("an object"))?;
        if let Some(known) = known
            && let Some((name, _)) = entries.iter().find(|(name, _)| !known.contains(&&**name))
        {
            return Err(de::Error::unknown_field(name, known));
        }
        visitor.visit_map(Entries { rest: entries.iter(), current: None })
    }
}

macro_rules! integers {
    ($($method:ident $visit:ident $int:ty),*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
            visitor.$visit(self.integer::<$int>(<$int>::MIN, <$int>::MAX)?)
        }
    )*};
}

impl<'de> Deserializer<'de> for Lenient<'_> {
    type Error = Fault;

    integers!(
        deserialize_i8 visit_i8 i8, deserialize_i16 visit_i16 i16, deserialize_i32 visit_i32 i32,
        deserialize_i64 visit_i64 i64, deserialize_u8 visit_u8 u8, deserialize_u16 visit_u16 u16,
        deserialize_u32 visit_u32 u32, deserialize_u64 visit_u64 u64
    );

    forward_to_deserialize_any!(char bytes byte_buf unit unit_struct tuple tuple_struct identifier ignored_any);

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        let value: serde_json::Value = serde_json::from_str(self.0).map_err(de::Error::custom)?;
        value.deserialize_any(visitor).map_err(de::Error::custom)
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        let flag = self.unquoted()?.trim().to_ascii_lowercase().parse();
        visitor.visit_bool(flag.map_err(|_| self.must_be("true or false"))?)
    }

    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        self.deserialize_f64(visitor)
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        let number = self.unquoted()?.trim().parse().ok().filter(|number: &f64| number.is_finite());
        visitor.visit_f64(number.ok_or_else(|| self.must_be("a number"))?)
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_str(&self.text()?)
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        self.deserialize_str(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        if self.is_absent() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &'static str, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        let json = self.unquoted()?;
        let items = if json.trim_start().starts_with('[') {
            let items: Vec<&RawValue> = serde_json::from_str(&json).map_err(|_| self.must_be("an array"))?;
            items.into_iter().map(|item| Lenient(item.get())).collect()
        } else {
            vec![self]
        };
        visitor.visit_seq(de::value::SeqDeserializer::new(items.into_iter().filter(|item| !item.is_absent())))
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        self.visit_object(None, visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        self.visit_object(Some(fields), visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        let text = self.text()?;
        let variant = variants.iter().find(|variant| variant.eq_ignore_ascii_case(text.trim()));
        visitor.visit_enum(variant.copied().unwrap_or(&text).into_deserializer())
    }
}

impl IntoDeserializer<'_, Fault> for Lenient<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

type Entry<'a> = (Cow<'a, str>, Lenient<'a>);

struct CollectEntries;

impl<'de> Visitor<'de> for CollectEntries {
    type Value = Vec<Entry<'de>>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: de::MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut entries = Vec::with_capacity(8);
        while let Some((Text(name), value)) = map.next_entry::<Text, &RawValue>()? {
            entries.push((name, Lenient(value.get())));
        }
        Ok(entries)
    }
}

struct Entries<'a> {
    rest: std::slice::Iter<'a, Entry<'a>>,
    current: Option<&'a Entry<'a>>,
}

impl<'de> de::MapAccess<'de> for Entries<'_> {
    type Error = Fault;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>, Fault> {
        self.current = self.rest.find(|(_, value)| !value.is_absent());
        self.current.map(|(name, _)| seed.deserialize(name.as_ref().into_deserializer())).transpose()
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, Fault> {
        let (name, value) = self.current.ok_or_else(|| Fault::new("has a value without a name"))?;
        seed.deserialize(*value).map_err(|fault| fault.within(name))
    }
}

#[cfg(test)]
mod tests {
    use serde::Deserialize;
    use serde_json::json;

    use super::decode;

    #[derive(Debug, PartialEq, Deserialize)]
    #[serde(rename_all = "lowercase")]
    enum Size {
        Small,
    }

    #[derive(Debug, Default, PartialEq, Deserialize)]
    struct Order {
        count: u8,
        note: Option<String>,
        urgent: Option<bool>,
        tags: Option<Vec<String>>,
        size: Option<Size>,
    }

    #[test]
    fn values_are_read_by_their_declared_type() {
        let tags = Some(vec!["a".to_owned()]);
        let expected =
            Order { count: 60, note: Some("19.90".into()), urgent: Some(true), tags, size: Some(Size::Small) };
        for json in [
            r#"{"count":60,"note":"19.90","urgent":true,"tags":["a"],"size":"small"}"#,
            r#"{"count":"60","note":19.90,"urgent":"True","tags":"[\"a\"]","size":" Small"}"#,
            r#"{"count":60.0,"note":"19\u002e90","urgent":"true","tags":"a","size":"SMALL"}"#,
        ] {
            assert_eq!(decode::<Order>(json).unwrap(), expected, "{json}");
        }
    }

    #[test]
    fn null_and_blank_text_are_absent() {
        let order: Order = decode(r#"{"count":0,"note":" ","urgent":null,"tags":"null","size":""}"#).unwrap();
        assert_eq!(order, Order::default());
    }

    #[test]
    fn a_fault_names_its_argument() {
        for (json, argument, problem) in [
            (r#"{"count":null}"#, "count", "is required"),
            (r#"{"count":1.5}"#, "count", "a whole number, not 1.5"),
            (r#"{"count":256}"#, "count", "from 0 to 255"),
            (r#"{"count":1,"count":2}"#, "count", "twice"),
            (r#"{"count":1,"colour":null}"#, "colour", "count, note"),
            (r#"{"count":1,"size":"huge"}"#, "size", "one of small"),
            (r#"{"count":1,"tags":[{}]}"#, "tags", "must be text"),
            ("[1]", "arguments", "an object"),
        ] {
            let fault = decode::<Order>(json).unwrap_err();
            assert_eq!(json!(fault)["argument"], argument);
            assert!(fault.to_string().contains(problem), "{fault}");
        }
    }
}
