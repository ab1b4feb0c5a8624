#include "workloads/permutation/reference.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>

namespace twinbench::permutation {
namespace {

// All the orders that start with one prefix. The prefix is contracted to one city, the last of
// `roads`, which leaves as the prefix's last city does and is reached as its first is.
struct Subtree {
  u32 prefix_cost = 0;
  u32 open = 0;  // cities after the prefix
  std::array<std::array<u32, kMostCities>, kMostCities> roads{};
};

Subtree contract(const Problem& problem, u64 first_rank, u32 open) {
  const Tour tour = problem.order(first_rank);
  const u32 fixed = problem.cities() - open;
  Subtree tree{.open = open};
  for (u32 place = 1; place < fixed; ++place) {
    tree.prefix_cost += problem.distance(tour[place - 1], tour[place]);
  }
  for (u32 from = 0; from <= open; ++from) {
    for (u32 to = 0; to <= open; ++to) {
      tree.roads[from][to] = problem.distance(tour[from == open ? fixed - 1 : fixed + from],
                                              tour[to == open ? 0 : fixed + to]);
    }
  }
  return tree;
}

struct Moments {
  u64 sum = 0;
  u64 squares = 0;
};

// Among the cycles through k cities a road lies in (k-2)!, and a pair of roads in (k-3)! unless
// they leave one city, reach one city or reverse each other.
Moments count_cycles(const Subtree& tree) {
  const u32 k = tree.open + 1;
  if (k < 3) {
    const u64 only = k == 1 ? tree.roads[0][0] : u64{tree.roads[0][1]} + tree.roads[1][0];
    return {only, only * only};
  }
  u64 roads = 0;
  u64 with_itself = 0;
  u64 clashing = 0;  // counts each road with itself twice
  for (u32 city = 0; city < k; ++city) {
    u64 leaving = 0;
    u64 reaching = 0;
    for (u32 other = 0; other < k; ++other) {
      if (other == city) continue;
      const u64 out = tree.roads[city][other];
      const u64 back = tree.roads[other][city];
      leaving += out;
      reaching += back;
      with_itself += out * out;
      clashing += out * back;
    }
    roads += leaving;
    clashing += leaving * leaving + reaching * reaching;
  }
  const u64 pairs = roads * roads - clashing + with_itself;
  return {factorial(k - 2) * roads, factorial(k - 2) * with_itself + factorial(k - 3) * pairs};
}

struct Extremes {
  u32 least = std::numeric_limits<u32>::max();
  u32 most = 0;
};

// Held-Karp: the cheapest and dearest way home from each city through each set of open cities.
class WaysHome {
 public:
  explicit WaysHome(const Subtree& tree) : tree_(tree), ways_(std::size_t{tree.open} << tree.open) {
    for (u32 through = 0; through < all(); ++through) {
      for (u32 rest = all() & ~through; rest != 0; rest &= rest - 1) {
        const u32 from = std::countr_zero(rest);
        ways_[slot(from, through | 1U << from)] = way_from(from, through);
      }
    }
  }

  Extremes whole() const { return way_from(tree_.open, all()); }

  u64 rank_of_first_cheapest() const {
    u64 rank = 0;
    for (u32 from = tree_.open, through = all(); through != 0; through ^= 1U << from) {
      const u32 least = way_from(from, through).least;
      u32 rest = through;
      for (; step(from, std::countr_zero(rest), through).least != least; rest &= rest - 1) {
        rank += factorial(std::popcount(through) - 1);
      }
      from = std::countr_zero(rest);
    }
    return rank;
  }

 private:
  u32 all() const { return (1U << tree_.open) - 1; }
  std::size_t slot(u32 start, u32 set) const { return std::size_t{set} * tree_.open + start; }

  Extremes step(u32 from, u32 next, u32 through) const {
    const Extremes& after = ways_[slot(next, through)];
    return {tree_.roads[from][next] + after.least, tree_.roads[from][next] + after.most};
  }

  Extremes way_from(u32 from, u32 through) const {
    if (through == 0) return {tree_.roads[from][tree_.open], tree_.roads[from][tree_.open]};
    Extremes way;
    for (u32 rest = through; rest != 0; rest &= rest - 1) {
      const Extremes by_next = step(from, std::countr_zero(rest), through);
      way = {std::min(way.least, by_next.least), std::max(way.most, by_next.most)};
    }
    return way;
  }

  const Subtree& tree_;
  std::vector<Extremes> ways_;
};

// Subtrees come in rising order of rank.
void add_subtree(const Subtree& tree, u64 first_rank, Totals& totals) {
  const u64 orders = factorial(tree.open);
  const u64 prefix = tree.prefix_cost;
  const Moments cycles = count_cycles(tree);
  const WaysHome ways(tree);
  const Extremes extremes = ways.whole();
  if (totals.orders == 0 || prefix + extremes.least < totals.least) {
    totals.least = prefix + extremes.least;
    totals.best_rank = first_rank + ways.rank_of_first_cheapest();
  }
  totals.most = std::max<u32>(totals.most, prefix + extremes.most);
  totals.orders += orders;
  totals.sum += orders * prefix + cycles.sum;
  totals.squares += orders * prefix * prefix + 2 * prefix * cycles.sum + cycles.squares;
}

// n(n+1)(2n+1)/6 modulo 2^64: the divisions come first, while they are still exact.
u64 sum_of_squares_to(u64 n) {
  std::array<u64, 3> factors = {n, n + 1, 2 * n + 1};
  factors[n % 2] /= 2;
  factors[(3 - n % 3) % 3] /= 3;
  return factors[0] * factors[1] * factors[2];
}

}  // namespace

Totals predict(const Problem& problem, Range units) {
  Totals totals{};
  const u64 end = units.end * problem.unit_orders();
  for (u64 rank = units.begin * problem.unit_orders(); rank < end;) {
    u32 open = problem.cities() - 1;
    while (rank % factorial(open) != 0 || end - rank < factorial(open)) --open;
    add_subtree(contract(problem, rank, open), rank, totals);
    rank += factorial(open);
  }
  const u64 blocks = problem.has_blocks() ? u64{kUnitBlocks} : 1;
  totals.checksum = sum_of_squares_to(units.end * blocks) - sum_of_squares_to(units.begin * blocks);
  return totals;
}

}  // namespace twinbench::permutation
