//! The dependency graph, drawn with one row for each resource so that it reads at any size.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Write;

use maud::{Markup, html};
use sinew_arm::show_holes;
use sinew_catalog::types::kind_of;
use sinew_check::{Fate, Finding, Outline, Row, RowKind};
use sinew_workspace::Reported;

use super::source_url;
use super::style::{GRAPH_WIDTH, ROW_HEIGHT};

const MARGIN: f32 = 22.0;
const WIDEST_STAGE: f32 = 20.0;

/// Which findings belong to which rows.
pub(super) struct Links<'a> {
    findings: &'a [Reported],
    /// For each finding, its outline and row.
    rows: Vec<Option<(usize, usize)>>,
    of_row: HashMap<(usize, usize), Vec<usize>>,
}

impl<'a> Links<'a> {
    pub(super) fn new(findings: &'a [Reported], outlines: &[Outline]) -> Self {
        let mut by_id = HashMap::<_, Vec<_>>::new();
        for (number, outline) in outlines.iter().enumerate() {
            for (index, row) in outline.rows.iter().enumerate() {
                by_id.entry(&row.id).or_default().push(((number, index), row));
            }
        }
        let row_of = |finding: &Finding| {
            // A part has no row, and the same id can be in several deployments.
            let resource = finding.resource.as_ref()?;
            let rows = by_id.get(resource).or_else(|| by_id.get(&resource.parent()?))?;
            let in_its_file = rows
                .iter()
                .find(|(_, row)| row.location.file.path() == finding.location.file.path());
            in_its_file.or(rows.first()).map(|(place, _)| *place)
        };
        let rows: Vec<_> = findings.iter().map(|it| row_of(&it.finding)).collect();
        let mut of_row = HashMap::<_, Vec<_>>::new();
        for (number, Reported { finding, repeats, .. }) in findings.iter().enumerate() {
            for place in BTreeSet::from_iter(repeats.iter().chain([finding]).filter_map(row_of)) {
                of_row.entry(place).or_default().push(number);
            }
        }
        Self { findings, rows, of_row }
    }

    pub(super) fn row_of(&self, finding: usize) -> Option<String> {
        self.rows[finding].map(anchor)
    }

    pub(super) fn has_findings(&self, outline: usize) -> bool {
        self.of_row.keys().any(|(number, _)| *number == outline)
    }
}

fn anchor((outline, row): (usize, usize)) -> String {
    format!("row-{outline}-{row}")
}

pub(super) fn legend() -> Markup {
    html! {
        p.legend {
            "A line leads down from each write to those that wait for it; the further right, the later. "
            span.racing { "A dashed arc" } " joins two writes that nothing orders and that Azure cannot take at once."
        }
    }
}

pub(super) fn table(number: usize, outline: &Outline, links: &Links<'_>) -> Markup {
    let mut rivals = HashMap::new();
    for &(a, b) in &outline.races {
        rivals.entry(a).or_insert(b);
        rivals.entry(b).or_insert(a);
    }
    html! {
        div.rehearsal {
            (drawing(outline))
            table {
                thead { tr { th.order { "Order" } th { "Resource" } th.run { "Run 1" } th.run { "Run 2" } th.marks { "Findings" } } }
                tbody {
                    @for (index, row) in outline.rows.iter().enumerate() {
                        tr id=(anchor((number, index))) {
                            td {}
                            (resource(row))
                            @for fate in row.fates { td { span class={ "fate " (Fate::word(fate).replace(' ', "-")) } { (Fate::word(fate)) } } }
                            td {
                                @for &finding in links.of_row.get(&(number, index)).into_iter().flatten() {
                                    @let found = &links.findings[finding].finding;
                                    a class=(found.severity.name()) href={ "#finding-" (finding) } { (found.rule.name) } " "
                                }
                                @if let Some(&rival) = rivals.get(&index) {
                                    a.racing href={ "#" (anchor((number, rival))) } { "races with " (show_holes(outline.rows[rival].id.name())) }
                                }
                            }
                        }
                    }
                }
            }
        }
    }
}

fn resource(row: &Row) -> Markup {
    let (class, kind) = match row.kind {
        RowKind::Module => ("module", "module"),
        RowKind::Resource => ("resource", row.id.resource_type().trim_start_matches("Microsoft.")),
        RowKind::Member => ("member", kind_of(row.id.resource_type())),
    };
    let name =
        if row.kind == RowKind::Resource { row.id.full_name() } else { row.id.name().to_owned() };
    html! {
        td class=(class) style={ "padding-left:" (8 + 14 * row.depth) "px" } title=(row.id) {
            a href=(source_url(&row.location)) { (show_holes(&name)) } " " small { (kind) }
        }
    }
}

fn drawing(outline: &Outline) -> Markup {
    let last_stage = outline.rows.iter().map(|row| row.stage).max().unwrap_or(0).max(1);
    let stage_width = ((GRAPH_WIDTH as f32 - 2.0 * MARGIN) / last_stage as f32).min(WIDEST_STAGE);
    let centre = |index: usize| {
        let x = MARGIN + outline.rows[index].stage as f32 * stage_width;
        (x.round(), index * ROW_HEIGHT + ROW_HEIGHT / 2)
    };
    let (mut waits, mut races) = (String::new(), String::new());
    for (index, row) in outline.rows.iter().enumerate() {
        for (&before, (x, y)) in row.after.iter().zip(std::iter::repeat(centre(index))) {
            let (from_x, from_y) = centre(before);
            // The line runs between two stages, so that it crosses no dot on its way down.
            let lane = from_x + stage_width / 2.0;
            let _ = write!(waits, "M{from_x} {from_y}H{lane:.1}V{y}H{x}");
        }
    }
    for &(a, b) in &outline.races {
        let ((ax, ay), (bx, by)) = (centre(a), centre(b));
        let bulge = ax.max(bx) + MARGIN;
        let _ = write!(races, "M{ax} {ay}C{bulge} {ay} {bulge} {by} {bx} {by}");
    }
    html! {
        svg width=(GRAPH_WIDTH) height=(outline.rows.len() * ROW_HEIGHT) role="img" aria-label="Dependency graph" {
            path.waits d=(waits) {}
            path.races d=(races) {}
            @for (index, row) in outline.rows.iter().enumerate().filter(|(_, row)| row.kind != RowKind::Member) {
                @let (x, y) = centre(index);
                circle.module[row.kind == RowKind::Module].refused[row.fates.contains(&Fate::Refused)] cx=(x) cy=(y) r="4.5" {}
            }
        }
    }
}
