//! Changes a seller's catalog: compile, merge, store the blob, and activate it with one record.

use std::sync::Arc;
use std::time::{Duration, Instant};

use onsale_catalog::{Bundle, Change, Draft};
use onsale_engine::catalog::Catalog;
use onsale_engine::records::Activation;
use onsale_engine::stock::Stranded;
use onsale_engine::values::Id;
use onsale_engine::{Command, Outcome};
use onsale_store::Seller;

use crate::catalogs::Staged;
use crate::operations::{Applying, SeenTo};
use crate::sources::{Expected, blame};
use crate::threads::blocking;
use crate::{Node, NodeError, SellerHandle, catalogs, settings};

/// How long a change waits for one on another node.
const PATIENCE: Duration = Duration::from_secs(60);
const PAUSE: Duration = Duration::from_millis(100);

pub struct Applied {
    pub seller: Id,
    /// Empty if the catalog was like that already.
    pub changes: Vec<Change>,
    /// The tickets that lose their places, or in a dry run would.
    pub rebooks: Vec<Stranded>,
    /// None if no holder of a ticket was concerned.
    pub seen_to: Option<SeenTo>,
}

/// A seller whose ticket holders may have to be waited for, with its news before the change.
type Awaited = (Arc<SellerHandle>, (u64, bool));

impl Node {
    /// All of it shows at once, or none of it does. Returns once the holders of tickets have been
    /// seen to.
    pub async fn apply(
        self: &Arc<Node>,
        bundle: Bundle,
        how: Applying,
    ) -> Result<Applied, NodeError> {
        self.apply_over(bundle, None, how).await
    }

    /// With `expected`, the bundle is that of an edit.
    pub(crate) async fn apply_over(
        self: &Arc<Node>,
        bundle: Bundle,
        expected: Option<Expected>,
        how: Applying,
    ) -> Result<Applied, NodeError> {
        // In a task of its own, so that a caller who hangs up cannot leave it half-way.
        let node = self.clone();
        let applying = tokio::spawn(async move { node.apply_in_turn(bundle, expected, how).await });
        let (mut applied, awaited) = applying.await.unwrap_or(Err(NodeError::Busy))?;
        if let Some((handle, before)) = awaited {
            applied.seen_to = handle.seen_to(before).await?;
        }
        if let Some(handle) =
            self.seller(Seller::new(applied.seller.clone()).code).filter(|_| !how.dry_run)
        {
            self.settle_test_refunds(&handle).await;
        }
        Ok(applied)
    }

    async fn apply_in_turn(
        self: Arc<Node>,
        bundle: Bundle,
        expected: Option<Expected>,
        Applying { dry_run, rebooks }: Applying,
    ) -> Result<(Applied, Option<Awaited>), NodeError> {
        let _turn = self.applying.lock().await;
        let _clusters_turn = self.lock_catalogs().await?;
        let node = self.clone();
        let (bundle, seller, version, catalog, changes) = blocking(move || {
            let draft = onsale_catalog::compile(&bundle);
            let draft = draft.map_err(|error| blame(error, &bundle, expected.is_some()))?;
            let seller = Seller::new(draft.seller.clone());
            node.check_ownership(&seller, &draft).map_err(NodeError::BadCatalog)?;
            node.check_services(&draft).map_err(NodeError::BadCatalog)?;
            let (version, current) =
                node.seller(seller.code).map_or_else(Default::default, |handle| {
                    let view = handle.view();
                    (view.catalog_version, view.inventory.catalog().clone())
                });
            expected.map(|one| node.check_unedited(&seller.id, &current, &one)).transpose()?;
            let (catalog, changes) = onsale_catalog::merge(&current, draft);
            Ok((bundle, seller, version, Arc::new(catalog), changes))
        })
        .await?;
        if !dry_run {
            self.keep_sources(bundle, version, !changes.is_empty()).await?;
        }

        let change = |blob| Command::ChangeCatalog {
            catalog: catalog.clone(),
            replaces_version: version,
            blob,
            rebooks,
        };
        let known = self.seller(seller.code);
        let mut awaited = known.clone().filter(|_| !dry_run).map(|handle| {
            let before = handle.last_news();
            (handle, before)
        });
        let outcome = if changes.is_empty() {
            Outcome::Done
        } else if !dry_run {
            let (node, seller, catalog) = (self.clone(), seller.clone(), catalog.clone());
            let (handle, activation) =
                blocking(move || node.stage(seller, version + 1, catalog)).await?;
            let activated = handle.call(change(Some(activation.blob))).await;
            handle.staged.lock().take();
            let outcome = activated?;
            self.adopt_sources(&handle.seller.id).await;
            // A walk that an earlier change started is no business of this one.
            awaited = awaited.filter(|(handle, before)| handle.last_news().0 != before.0);
            outcome
        } else if let Some(handle) = known {
            // A follower judges by the time of the last batch, which may be days old.
            if self.is_clustered() {
                handle.call(Command::KeepTime).await?;
            }
            handle.call(change(None)).await?
        } else {
            Outcome::Done
        };
        let rebooks = if let Outcome::Rebooks(lost) = outcome { lost } else { Vec::new() };
        Ok((Applied { seller: seller.id, changes, rebooks, seen_to: None }, awaited))
    }

    /// Waits for any other node's change, and then for its result to show here.
    async fn lock_catalogs(&self) -> Result<Option<Box<dyn Send>>, NodeError> {
        let Some(cluster) = self.shared.databases[0].store.cluster.clone() else { return Ok(None) };
        let lock = blocking(move || {
            let deadline = Instant::now() + PATIENCE;
            while Instant::now() < deadline {
                match cluster.lock_catalogs()? {
                    Some(lock) => return Ok(lock),
                    None => std::thread::sleep(PAUSE),
                }
            }
            Err(NodeError::Busy)
        });
        let lock = lock.await?;
        self.refresh().await?;
        Ok(Some(lock))
    }

    fn add_seller(&self, seller: &Seller) -> Result<Arc<SellerHandle>, NodeError> {
        let (databases, id) = (&self.shared.databases, &seller.id);
        let (first, own) =
            (&databases[0], databases[1..].iter().find(|database| database.sellers.contains(id)));
        if own.is_none() && settings::sellers_elsewhere(&first.store)?.contains(id) {
            return Err(NodeError::BadCatalog(
                crate::StartError::SellerMissing(id.clone()).to_string(),
            ));
        }
        let database = own.unwrap_or(first);
        let present = database.nodes();
        if let Some(node) =
            first.nodes().iter().find(|node| present.iter().all(|other| other.id != node.id))
        {
            return Err(NodeError::BadCatalog(format!(
                "node {} lacks the database of seller `{id}`; restart it with [sellers.{id}] first",
                node.name
            )));
        }
        database.store.tables.add_seller(seller)?;
        own.map(|_| settings::note_elsewhere(&first.store, &database.store, id)).transpose()?;
        Ok(self.shared.start_seller(database, seller)?)
    }

    /// Does all the slow work ahead, so that the writer has only to switch.
    fn stage(
        &self,
        seller: Seller,
        version: u64,
        catalog: Arc<Catalog>,
    ) -> Result<(Arc<SellerHandle>, Activation), NodeError> {
        let handle = self.seller(seller.code).map_or_else(|| self.add_seller(&seller), Ok)?;
        let content = catalog.encode();
        let activation = Activation { version, blob: catalogs::hash_of(&content), after: None };
        handle.database.store.tables.put_blob(&handle.seller, &activation, &content)?;
        *handle.staged.lock() = Some(Staged::new(activation.blob, catalog));
        Ok((handle, activation))
    }

    fn check_services(&self, draft: &Draft) -> Result<(), String> {
        let timetables = draft.timetables.iter().map(|timetable| (&timetable.id, &timetable.terms));
        for (id, terms) in
            draft.events.iter().map(|event| (&event.id, &event.terms)).chain(timetables)
        {
            if let Some(table) = self.services.missing_for(terms) {
                return Err(format!(
                    "`{id}` needs a service that this server lacks; add {table} to its configuration"
                ));
            }
        }
        Ok(())
    }

    fn check_ownership(&self, seller: &Seller, draft: &Draft) -> Result<(), String> {
        let events = draft.events.iter().map(|event| &event.id);
        let timetables = draft.timetables.iter().map(|timetable| &timetable.id);
        let ids: Vec<_> =
            draft.exams.iter().map(|exam| &exam.id).chain(events).chain(timetables).collect();
        for other in self.sellers().iter().filter(|other| other.seller.id != seller.id) {
            let (id, owner) = (&seller.id, &other.seller.id);
            if other.seller.code == seller.code {
                return Err(format!(
                    "sellers `{id}` and `{owner}` would get the same order numbers; choose another id"
                ));
            }
            let catalog = other.view().inventory.catalog().clone();
            if let Some(taken) =
                ids.iter().find(|id| catalog.lists(id) || catalog.exam(id).is_some())
            {
                return Err(format!("`{taken}` belongs to seller `{owner}`; choose another id"));
            }
        }
        Ok(())
    }
}
