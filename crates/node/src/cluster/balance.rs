//! Which node should write for which seller. Every node works it out alike from the same survey.
//! It is only advice: the lease decides.

use onsale_store::{NodeId, Survey};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Move {
    Stay,
    Take,
    /// Take it if the node whose turn it is does not.
    StandBy,
    /// Take it if no node of higher rank does.
    LastResort,
    /// A node of higher rank is alive.
    Yield,
    /// Another node has at least two leases fewer.
    Even,
}

/// What `me` should do about each lease of `survey`.
pub(super) fn plan(me: NodeId, survey: &Survey) -> Vec<Move> {
    let best = survey.nodes.iter().map(|node| node.rank).max();
    let held_by = |id| survey.leases.iter().filter(|lease| lease.holder == Some(id)).count();
    let takers = survey.nodes.iter().filter(|node| Some(node.rank) == best);
    let mut loads: Vec<_> =
        takers.map(|node| (held_by(node.id) + node.elsewhere as usize, node.id)).collect();
    let is_taker = loads.iter().any(|&(_, id)| id == me);

    let mut moves = Vec::new();
    for lease in &survey.leases {
        moves.push(match (lease.holder, loads.iter_mut().min()) {
            (None, Some((load, id))) => {
                *load += 1;
                match (*id == me, is_taker) {
                    (true, _) => Move::Take,
                    (false, true) => Move::StandBy,
                    (false, false) => Move::LastResort,
                }
            }
            (Some(holder), Some(_)) if holder == me && !is_taker => Move::Yield,
            _ => Move::Stay,
        });
    }
    // Only the busiest gives one up, or several would pile theirs on one newcomer.
    if let Some(((least, _), (most, busiest))) = loads.iter().min().zip(loads.iter().max())
        && (*busiest == me && *most >= least + 2)
        && let Some(last) = survey.leases.iter().rposition(|lease| lease.holder == Some(me))
    {
        moves[last] = Move::Even;
    }
    moves
}

#[cfg(test)]
mod tests {
    use onsale_store::{Lease, NodeState, Seller};

    use super::Move::*;
    use super::*;

    /// Each node is its rank and its leases in other databases. They are numbered from 1.
    fn survey(nodes: &[(i16, i32)], holders: &[Option<NodeId>]) -> Survey {
        let node =
            |(&(rank, elsewhere), id)| NodeState { id, name: String::new(), rank, elsewhere };
        let lease = |&holder| Lease {
            seller: Seller::new("any"),
            epoch: 1,
            holder,
            head: 0,
            folded: 0,
            has_parcels: false,
        };
        let (nodes, leases) =
            (nodes.iter().zip(1..).map(node).collect(), holders.iter().map(lease).collect());
        Survey { nodes, leases, ..Survey::default() }
    }

    #[test]
    fn a_dead_nodes_sellers_are_shared_out_evenly() {
        let survey = survey(&[(2, 0), (2, 0)], &[Some(1), None, None, None]);
        assert_eq!(plan(1, &survey), [Stay, StandBy, Take, StandBy]);
        assert_eq!(plan(2, &survey), [Stay, Take, StandBy, Take]);
    }

    #[test]
    fn a_newcomer_gets_one_seller_at_a_time_until_the_spread_is_even() {
        let uneven = survey(&[(2, 0), (2, 0), (2, 0)], &[Some(1), Some(1), Some(2), Some(2)]);
        assert_eq!(
            (plan(1, &uneven), plan(2, &uneven)),
            (vec![Stay; 4], vec![Stay, Stay, Stay, Even])
        );
        let even = survey(&[(2, 0), (2, 0), (2, 0)], &[Some(1), Some(1), Some(2), Some(3)]);
        assert!((1..=3).all(|me| plan(me, &even) == [Stay; 4]));
    }

    #[test]
    fn leases_in_other_databases_count() {
        assert_eq!(plan(2, &survey(&[(2, 1), (2, 0)], &[None])), [Take]);
        assert_eq!(plan(1, &survey(&[(2, 1), (2, 0)], &[Some(1)])), [Even]);
    }

    #[test]
    fn a_lower_rank_writes_only_while_no_higher_one_is_alive() {
        assert_eq!(plan(1, &survey(&[(1, 0)], &[None, Some(1)])), [Take, Stay]);
        assert_eq!(plan(1, &survey(&[(1, 0), (2, 5)], &[None, Some(1)])), [LastResort, Yield]);
    }
}
