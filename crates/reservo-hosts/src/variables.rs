//! Expands the variables in an entry.

/// Gives a variable's value, if it is set.
pub(crate) type Lookup<'a> = &'a dyn Fn(&str) -> Option<String>;

/// Expands `${NAME}` and `${NAME:-default}`. The error is the variable that has no value.
pub(crate) fn expand(text: &str, lookup: Lookup) -> Result<String, String> {
    let (mut expanded, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once("${") {
        let (variable, after) = after.split_once('}').ok_or_else(|| format!("${{{after}"))?;
        let value = match variable.split_once(":-") {
            Some((name, default)) => lookup(name).or_else(|| (!default.contains("${")).then(|| default.to_owned())),
            None => lookup(variable),
        };
        expanded += before;
        expanded += &value.ok_or_else(|| format!("${{{variable}}}"))?;
        rest = after;
    }
    Ok(expanded + rest)
}
