use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use sinew_arm::has_holes;

use super::{Arguments, text};
use crate::eval::operators::whole_number;
use crate::eval::{Failure, Outcome, fits, invalid, unsupported};
use crate::json;
use crate::term::{NODE_BYTES, Term};
use crate::text::Text;

pub(super) fn call(name: &str, args: &Arguments<'_>) -> Outcome<Option<Term>> {
    let part = |cut: &dyn Fn(&str) -> &str| {
        let whole = args.text(0)?;
        Ok(Term::from(whole.part(cut(whole.as_str()))))
    };
    let two = || Ok((args.string(0)?, args.string(1)?));
    Ok(Some(match name {
        "tostring" if args.get(0)?.is_null() => Term::default(),
        "tostring" => args.text(0)?.into(),
        "lower" => args.string(0)?.to_lowercase().into(),
        "upper" => args.string(0)?.to_uppercase().into(),
        "trimspace" => part(&|text| text.trim())?,
        "chomp" => part(&|text| text.trim_end_matches(['\r', '\n']))?,
        "trim" => two().map(|(text, cut)| text.trim_matches(|c| cut.contains(c)).into())?,
        "trimprefix" => two().map(|(text, cut)| text.strip_prefix(&cut).unwrap_or(&text).into())?,
        "trimsuffix" => two().map(|(text, cut)| text.strip_suffix(&cut).unwrap_or(&text).into())?,
        "startswith" => two().map(|(text, start)| text.starts_with(&start).into())?,
        "endswith" => two().map(|(text, end)| text.ends_with(&end).into())?,
        "strcontains" => two().map(|(text, inside)| text.contains(&inside).into())?,
        "basename" => {
            args.string(0)?.rsplit('/').find(|step| !step.is_empty()).unwrap_or(".").into()
        }
        "dirname" => args.string(0)?.rsplit_once('/').map_or(".", |(folder, _)| folder).into(),
        "substr" => substring(&args.string(0)?, args.integer(1)?, args.integer(2)?).into(),
        "split" => two().and_then(|(separator, text)| split(&text, &separator))?,
        "join" => join(args)?.into(),
        "replace" => replace(&args.text(0)?, &args.string(1)?, args.text(2)?.as_str())?.into(),
        "indent" => {
            let width = args.integer(0)?.max(0) as usize;
            fits(width)?;
            replace(&args.text(1)?, "\n", &format!("\n{}", " ".repeat(width)))?.into()
        }
        "format" => format(&args.string(0)?, &args.0[1..])?.into(),
        "formatlist" => format_list(&args.string(0)?, &args.0[1..])?,
        "jsonencode" => json::encode(args.get(0)?).into(),
        "base64encode" => BASE64_STANDARD.encode(args.string(0)?).into(),
        "base64decode" => {
            let bytes = BASE64_STANDARD.decode(args.string(0)?).ok();
            let decoded = bytes.and_then(|bytes| String::from_utf8(bytes).ok());
            decoded.ok_or_else(|| invalid("it is not text in Base64"))?.into()
        }
        _ => return Ok(None),
    }))
}

fn substring(text: &str, offset: i64, length: i64) -> String {
    let start = if offset < 0 { text.chars().count() as i64 + offset } else { offset };
    let rest = text.chars().skip(start.max(0) as usize);
    rest.take(usize::try_from(length).unwrap_or(usize::MAX)).collect()
}

fn split(text: &str, separator: &str) -> Outcome {
    fits(text.matches(separator).count() * NODE_BYTES)?;
    let parts = text.split(separator).filter(|part| !(separator.is_empty() && part.is_empty()));
    Ok(parts.map(Term::from).collect())
}

fn join(args: &Arguments<'_>) -> Outcome<Text> {
    let lists = (1..args.0.len()).map(|index| args.items(index)).collect::<Outcome<Vec<_>>>()?;
    let (separator, mut joined) = (args.text(0)?, Text::default());
    for (index, item) in lists.into_iter().flatten().enumerate() {
        joined.push_str(if index == 0 { "" } else { separator.as_str() });
        joined.push(&text(item)?);
        fits(joined.size())?;
    }
    Ok(joined)
}

/// Keeps the origins, since placeholders in a template file are often filled in this way.
fn replace(whole: &Text, old: &str, new: &str) -> Outcome<Text> {
    if old.len() > 1 && old.starts_with('/') && old.ends_with('/') {
        return Err(unsupported("regular expressions are not supported"));
    }
    let holes = sinew_arm::hole_ranges(whole.as_str());
    let is_in_hole = |at: usize| {
        let last = holes.partition_point(|hole| hole.start < at + old.len()).checked_sub(1);
        last.is_some_and(|last| at < holes[last].end)
    };
    // What an unknown holds may match too, which matters when it is most of the text.
    if has_holes(whole.as_str()) && !whole.as_str().trim_start().starts_with('{') {
        return Err(Failure::Unknown);
    }
    let (mut replaced, mut copied) = (Text::default(), 0);
    for (at, _) in whole.as_str().match_indices(old).filter(|(at, _)| !is_in_hole(*at)) {
        replaced.push_part(whole, copied..at);
        replaced.push_str(new);
        copied = at + old.len();
        fits(replaced.size())?;
    }
    replaced.push_part(whole, copied..whole.as_str().len());
    Ok(replaced)
}

/// The verbs `%s`, `%v` and `%d`, the last with a width.
fn format(mut layout: &str, values: &[Term]) -> Outcome<Text> {
    let (mut out, mut values) = (Text::default(), values.iter());
    while let Some((before, verb)) = layout.split_once('%') {
        out.push_str(before);
        let (digits, rest) = verb.split_at(verb.find(|c: char| !c.is_ascii_digit()).unwrap_or(0));
        let mut next = || values.next().ok_or_else(|| invalid("a value to format is missing"));
        match (digits, rest.chars().next()) {
            ("", Some('%')) => out.push_str("%"),
            ("", Some('s')) => out.push(&text(next()?)?),
            ("", Some('v')) => {
                let value = next()?;
                out.push(&value.to_text().unwrap_or_else(|| json::encode(value)));
            }
            (_, Some('d')) if digits.len() <= 3 => {
                let (number, width) = (whole_number(next()?)?, digits.parse().unwrap_or(0));
                out.push_str(&match digits.starts_with('0') {
                    true => format!("{number:0width$}"),
                    false => format!("{number:width$}"),
                });
            }
            _ => return Err(unsupported("only %s, %v and %d are supported")),
        }
        layout = &rest[1..];
    }
    out.push_str(layout);
    Ok(out)
}

fn format_list(layout: &str, values: &[Term]) -> Outcome {
    if values.iter().any(|value| value.as_unknown().is_some()) {
        return Err(Failure::Unknown);
    }
    let count = values.iter().filter_map(|value| Some(value.as_items()?.len())).min().unwrap_or(1);
    let repeated = values.iter().filter(|value| value.as_items().is_none()).map(Term::size);
    fits(count.saturating_mul(layout.len() + repeated.sum::<usize>()))?;
    let row = |index: usize| {
        let cell = |value: &Term| value.as_items().map_or(value, |items| &items[index]).clone();
        format(layout, &values.iter().map(cell).collect::<Vec<_>>()).map(Term::from)
    };
    (0..count).map(row).collect()
}
