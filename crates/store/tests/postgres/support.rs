//! A database with one seller, and what its nodes would do.

use std::sync::Arc;

use onsale_engine::records::Batch;
use onsale_store::{
    Attendance, Cluster, Commit, Consumed, Epoch, Followed, Following, Listed, NodeId, NodeState,
    ParcelId, Report, Result, Seller, Store, StoreError,
};
use onsale_testbed::{Database, Postgres};
use tokio::runtime::Runtime;
use tokio_postgres::{Client, NoTls};

pub fn seller() -> Seller {
    Seller::new("default")
}

pub fn database() -> Database {
    Postgres::shared().create_database()
}

pub fn batch(sequence: u64) -> Batch {
    Batch { sequence, bytes: format!("batch {sequence}").into_bytes() }
}

pub fn sequences(batches: &[Batch]) -> Vec<u64> {
    batches.iter().map(|batch| batch.sequence).collect()
}

pub fn ids(parcels: &[Listed]) -> Vec<ParcelId> {
    parcels.iter().map(|parcel| parcel.id).collect()
}

#[track_caller]
pub fn refusal<T>(result: Result<T>) -> StoreError {
    result.err().expect("it should have been refused")
}

#[track_caller]
pub fn assert_says<T>(result: Result<T>, words: &str) {
    let message = refusal(result).to_string();
    assert!(message.contains(words), "{message}");
    assert!(!message.contains(onsale_testbed::PASSWORD), "{message}");
}

pub struct Node {
    pub state: NodeState,
    pub store: Store,
    pub cluster: Arc<dyn Cluster>,
    pub attendance: Box<dyn Attendance>,
}

impl Node {
    pub fn start(url: &str, id: NodeId) -> Node {
        let store = Store::connect(url).unwrap();
        store.tables.add_seller(&seller()).unwrap();
        let cluster = store.cluster.clone().unwrap();
        let state = NodeState { id, name: format!("node {id}"), rank: 1, elsewhere: 2 };
        Node { state, store, attendance: cluster.attend(id).unwrap(), cluster }
    }

    pub fn take_lease(&self) -> Option<Epoch> {
        self.cluster.take_lease(&seller(), self.state.id).unwrap()
    }

    pub fn report(&mut self, epoch: Option<Epoch>) -> Result<onsale_store::Survey> {
        let seller = seller();
        let leases = epoch.map(|epoch| (&seller, epoch)).into_iter().collect();
        self.attendance.survey(Some(&Report { node: &self.state, leases }))
    }

    /// Whether it was still the writer.
    pub fn commit(&self, epoch: Epoch, sequence: u64, consumed: &[Consumed]) -> Result<bool> {
        commit(&*self.cluster, epoch, sequence, consumed)
    }

    pub fn inbox(&self, epoch: Epoch, known: &[ParcelId]) -> Vec<Listed> {
        self.cluster.lead((&seller(), epoch), None, known).unwrap().unwrap()
    }

    pub fn follow(&self, asked: Following) -> Followed {
        self.cluster.follow(&seller(), asked).unwrap()
    }

    pub fn post(&self, id: ParcelId) {
        self.follow(Following { post: &[(id, format!("parcel {id}").into())], ..<_>::default() });
    }
}

pub fn commit(cluster: &dyn Cluster, epoch: Epoch, at: u64, consumed: &[Consumed]) -> Result<bool> {
    let commit = Commit { batch: &batch(at), consumed };
    Ok(cluster.lead((&seller(), epoch), Some(commit), &[])?.is_some())
}

/// So that no lease or node lapses, however slow the test is.
pub fn hold_time(database: &Database) {
    database.sql("UPDATE leases SET renewed_at = now() + '1 hour'");
    database.sql("UPDATE nodes SET seen_at = now() + '1 hour'");
}

pub fn let_leases_lapse(database: &Database) {
    database.sql("UPDATE leases SET renewed_at = now() - interval '3 s'");
}

/// A session of the nodes' own role, which stopped in the middle of a transaction.
pub struct Frozen(Runtime, Client);

impl Frozen {
    pub fn after(database: &Database, sql: &str) -> Frozen {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let (client, link) =
            runtime.block_on(tokio_postgres::connect(&database.url(), NoTls)).unwrap();
        runtime.spawn(link);
        runtime.block_on(client.batch_execute(&format!("BEGIN; {sql}"))).unwrap();
        Frozen(runtime, client)
    }

    /// Whether it could still commit.
    pub fn wake(self) -> bool {
        self.0.block_on(self.1.batch_execute("COMMIT")).is_ok()
    }
}
