// Each rank packs every third of its particles into an Archive, and sends it round a ring. The next
// rank appends them to its own. A whole object travels in front, and says what follows.
#include <cstdio>
#include <string>

#include <haloark/haloark.hpp>

#include "lesson.hpp"

using Vec3 = haloark::Vector<double, 3>;

// An Archive can write any struct that lists its members. They may be containers and Views too.
struct Summary {
  std::string species;
  int count = 0;

  template <class A>
  void serialize(A& archive) {
    archive(species, count);
  }
};

bool pass_particles_on() {
  const Exec exec;
  const int rank = this_rank();
  const int left = (rank + rank_count() - 1) % rank_count();
  const int right = (rank + 1) % rank_count();

  // The Views are yours. Each rank has another number of particles.
  const int count = 30 * (rank + 1);
  Kokkos::View<Vec3*> x("position", count);
  Kokkos::View<int*> id("id", count);
  const Kokkos::View<int*> chosen("chosen", count / 3);
  Kokkos::parallel_for(
      "create", Kokkos::RangePolicy<Exec>(exec, 0, count), KOKKOS_LAMBDA(int i) {
        id(i) = 1000 * rank + i;
        x(i) = Vec3::filled(id(i));
        if (i % 3 == 0) chosen(i / 3) = i;
      });

  haloark::Archive<> out;
  out.write(exec, Summary{"electrons", count / 3});
  // One kernel gathers both Views. With `exec` as the first argument, no fence is needed.
  out.serialize(exec, {x, id}, chosen, chosen.size());
  auto sending = out.start_send(exec, MPI_COMM_WORLD, right);

  // The receiver need not know the size, and Views that are too short grow.
  haloark::Archive<> in;
  in.receive(exec, MPI_COMM_WORLD, left);
  Summary summary;
  in.read(exec, summary);
  const int arrived = summary.count;
  in.deserialize(exec, {x, id}, count, arrived);
  sending.finish();

  int intact = 0;
  Kokkos::parallel_reduce(
      "check", Kokkos::RangePolicy<Exec>(exec, 0, arrived),
      KOKKOS_LAMBDA(int k, int& sum) {
        const int expected = 1000 * left + 3 * k;
        if (id(count + k) == expected && x(count + k) == Vec3::filled(expected)) ++sum;
      },
      intact);
  std::printf("rank %d got %d %s from rank %d\n", rank, intact, summary.species.c_str(), left);
  return intact == 10 * (left + 1);
}

int main(int argc, char** argv) { return run_lesson(argc, argv, pass_particles_on); }
