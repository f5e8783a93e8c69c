//! Faults of the state as a whole, which no single write is to blame for while more may follow.

use std::cell::LazyCell;

use sinew_arm::ResourceId;
use sinew_catalog::types::{ROUTE, VNET};

use crate::network::{next_hops, security_rules};
use crate::{Author, Cloud, Problem};

impl Cloud {
    /// Each problem comes with the author of the request that its pointer leads into.
    pub fn audit(&self) -> Vec<(Author, Problem)> {
        let records = || self.store.within(&ResourceId::tenant());
        let vnets = LazyCell::new(|| {
            Vec::from_iter(records().map(|it| &it.id).filter(|id| id.is_type(VNET)))
        });
        records()
            .filter(|record| matches!(record.author, Author::Template(_)))
            .filter_map(|record| {
                let problem = match record.id.is_type(ROUTE) {
                    true => next_hops::check(&self.store, record, &vnets),
                    false => security_rules::check_needed_port(&self.store, record),
                };
                Some((record.author.clone(), problem?))
            })
            .collect()
    }
}
