#include <gmock/gmock.h>

#include "formats/observed/host/adapters.hpp"
#include "formats/observed/host/gpu_topology.hpp"
#include "formats/observed/host/nccl.hpp"
#include "formats/observed/host/nic_qos.hpp"
#include "formats/observed/host/optics.hpp"
#include "formats/observed/host/perftest.hpp"
#include "support/outside.hpp"
#include "support/scratch.hpp"

namespace closwright::formats {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

/// The first observation, which must hold a T and have so many unread lines.
template <class T>
T content_of(const std::filesystem::path& path, std::size_t unread = 0) {
  const Observations seen = observe({&path, 1});
  if (seen.all.empty() || seen.all.front().as<T>() == nullptr) throw std::runtime_error("of another kind");
  EXPECT_EQ(seen.all.front().unread.size(), unread);
  return *seen.all.front().as<T>();
}

template <class T>
T read(const std::string& text, std::size_t unread = 0, const std::string& name = "file.txt") {
  testing::Scratch scratch;
  return content_of<T>(scratch.write(name, text), unread);
}

TEST(HostReaders, IbstatTellsTheStateFromThePhysicalState) {
  const auto seen = read<Adapters>(
      "CA 'mlx5_2'\n\tCA type: MT4129\n\tFirmware version: 28.1.2\n\tPort 1:\n\t\tState: Down\n"
      "\t\tPhysical state: Polling\n\t\tRate: 2.5\n\t\tBase lid: 17\nibwarn: something\n",
      1);
  ASSERT_EQ(seen.adapters.size(), 1);
  EXPECT_EQ(seen.adapters[0].firmware, "28.1.2");
  const AdapterPort& port = seen.adapters[0].ports.at(0);
  EXPECT_FALSE(port.active());
  EXPECT_EQ(port.physical_state, "polling");
  EXPECT_EQ(port.rate, base::mbps(2500));
  EXPECT_EQ(port.lid, 17);
}

TEST(HostReaders, SysfsIsReadFromGrepAndFromAFolder) {
  const auto listed = read<Adapters>(
      "/sys/class/infiniband/mlx5_0/ports/1/rate:200 Gb/sec (2X NDR)\n"
      "/sys/class/infiniband/mlx5_0/ports/1/counters/symbol_error:N/A (no PMA)\n"
      "/sys/class/infiniband/mlx5_0/device/current_link_width:8\n"
      "/sys/class/infiniband/mlx5_0/device/net/eth2/mtu:4200\n"
      "/sys/class/infiniband/mlx5_0/tc/1/traffic_class:Global tclass=106\n");
  const Adapter& adapter = listed.adapters.at(0);
  EXPECT_EQ(adapter.pcie_lanes, 8);
  EXPECT_EQ(listed.mtus.at("eth2"), 4200);
  EXPECT_EQ(adapter.ports.at(0).lanes, 2);
  EXPECT_EQ(adapter.ports.at(0).traffic_class, 106);
  EXPECT_TRUE(adapter.ports.at(0).counters.empty());

  testing::Scratch scratch;
  scratch.write("sys/class/infiniband/mlx5_3/ports/1/state", "4: ACTIVE\n");
  scratch.write("sys/class/infiniband/mlx5_3/ports/1/hw_counters/np_cnp_sent", "18446744073709551615");
  const AdapterPort port = content_of<Adapters>(scratch.path()).adapters.at(0).ports.at(0);
  EXPECT_TRUE(port.active());
  EXPECT_EQ(port.counters.at("np_cnp_sent"), UINT64_MAX);
}

TEST(HostReaders, AnInterfaceComesFromTheCommandOrTheFilesName) {
  const std::string text = "NIC statistics:\n  [0]: rx_packets: 7\n  rx_prio3_pause: 9\n";
  const auto prompted = read<InterfaceCounters>("me@h1:~$ sudo ethtool -S eth4\n" + text);
  EXPECT_EQ(prompted.interface, "eth4");
  EXPECT_EQ(prompted.counters, (NamedCounts{{"[0]: rx_packets", 7}, {"rx_prio3_pause", 9}}));
  EXPECT_EQ(read<InterfaceCounters>(text, 0, "ethtool-S.eth2.100.txt").interface, "eth2.100");
}

TEST(HostReaders, MlxlinkGivesLanesThresholdsAndErrorRates) {
  const Module text =
      read<Optics>(
          "Operational Info\n----\nState : Active\nWidth : 4x\nModule Info\n---\n"
          "Rx Power Current [dBm] : 0.5,-12.25,1,1 [-8..4.5]\nTx Power Current [dBm] : N/A\n"
          "Effective Physical BER : 15E-255\nRaw Physical BER : 3E-7\nLink Down Counter : 2\n")
          .modules.at(0);
  EXPECT_THAT(text.rx.lanes_dbm, ElementsAre(0.5, -12.25, 1, 1));
  EXPECT_EQ(text.rx.low_alarm_dbm, -8);
  EXPECT_EQ(text.rx.high_alarm_dbm, 4.5);
  EXPECT_TRUE(text.tx.lanes_dbm.empty());
  EXPECT_EQ(text.effective_ber, 0);
  EXPECT_EQ(text.raw_ber, 3e-7);
  EXPECT_EQ(text.link_downs, 2);

  const std::string json =
      R"({"result": {"output": {"Operational Info": {"State": "Active"},
          "Module Info": {"Rx Power Current [dBm]": {"values": ["1", "-2"]}}}}})";
  EXPECT_THAT(read<Optics>(json).modules.at(0).rx.lanes_dbm, ElementsAre(1, -2));
  EXPECT_THAT(testing::refusal([&] { return read<Optics>(json.substr(0, 60)); }),
              HasSubstr("not the whole JSON"));
}

TEST(HostReaders, EthtoolKeepsThresholdsApartFromLanes) {
  const Module module = read<Optics>(
                            "\tIdentifier : 0x11 (QSFP28)\n"
                            "\tTransmit avg optical power (Channel 1) : 1.0000 mW / 0.00 dBm\n"
                            "\tRcvr signal avg optical power(Channel 1) : 0.1000 mW / -10.00 dBm\n"
                            "\tRcvr signal avg optical power(Channel 2) : 0.0000 mW / -inf dBm\n"
                            "\tLaser rx power low alarm (Chan 2) : On\n"
                            "\tLaser output power low alarm threshold : 0.0100 mW / -20.00 dBm\n"
                            "\tLaser rx power low warning threshold : 0.0010 mW / -30.00 dBm\n")
                            .modules.at(0);
  EXPECT_THAT(module.rx.lanes_dbm, ElementsAre(-10, -40));
  EXPECT_THAT(module.tx.lanes_dbm, ElementsAre(0));
  EXPECT_EQ(module.tx.low_alarm_dbm, -20);
  EXPECT_EQ(module.rx.low_warning_dbm, -30);
}

TEST(HostReaders, PerftestGivesBothEndsAndOneUnit) {
  const auto seen = read<Perftest>(
      "me@h1:~$ ib_write_bw -d mlx5_1 -F h2 -q 4 -b\n   RDMA_Write Bidirectional BW Test\n"
      " Dual-port : OFF\t\tDevice : mlx5_1\n Number of qps : 4\t\tTransport type : IB\n Mtu : 4096[B]\n"
      " local address: LID 0x0a QPN 0x1\n GID: 00:00:00:00:00:00:00:00:00:00:255:255:10:00:08:01\n"
      " remote address: LID 0x0b QPN 0x2\n GID: 00:00:00:00:00:00:00:00:00:00:255:255:10:00:09:01\n"
      " #bytes #iterations BW peak[MB/sec] BW average[MB/sec] MsgRate[Mpps]\n 65536 5000 0.00 1000.00 0.1\n"
      "   RDMA_Read Latency Test\n #bytes #iterations t_min[usec] t_max[usec] t_typical[usec] t_avg[usec]\n"
      " 2 1000 1.5 9.0 1.75 1.8\n");
  ASSERT_EQ(seen.runs.size(), 2);
  const PerftestRun& run = seen.runs[0];
  EXPECT_EQ(run.verb + run.local.host + run.local.device + run.remote.host, "writeh1mlx5_1h2");
  EXPECT_EQ(run.queue_pairs, 4);
  EXPECT_EQ(run.remote.lid, 11);
  EXPECT_EQ(run.remote.address, base::parse_ipv4("10.0.9.1"));
  // 1,000 MiB/s are 8.388608 Gb/s, for both directions.
  EXPECT_DOUBLE_EQ(run.best_gbps().value_or(0), 4.194304);
  EXPECT_EQ(seen.runs[1].rows.at(0).latency_us, 1.75);
}

TEST(HostReaders, QosReadsPaddedNumbersAsDecimal) {
  const auto qos = read<NicQos>(
      "Priority trust state: dscp\ndscp2prio mapping:\n\tprio:1 dscp:09,08,\n\tprio:9 dscp:70,\n"
      "Receive buffer size (bytes): 100,200,0,0,0,0,0,0,max_buffer_size=400\nPFC configuration:\n"
      "\tenabled 0 0 0 1 0 0 0 0\ntc: 1 ratelimit: unlimited, tsa: ets, bw: 60%\n\t priority:  3\n",
      1);
  EXPECT_EQ(qos.priority_of_dscp[9], 1);
  EXPECT_EQ(qos.priority_of_dscp[10], std::nullopt);
  EXPECT_EQ(qos.pfc, (std::array{false, false, false, true, false, false, false, false}));
  EXPECT_EQ(qos.buffers.size(), 8);
  EXPECT_EQ(qos.classes.at(0).percent, 60);
  EXPECT_THAT(qos.classes.at(0).priorities, ElementsAre(3));
}

TEST(HostReaders, TopologiesGiveTheWayFromEachGpuToEachNic) {
  const auto matrix = read<GpuTopology>(
      "\t\x1b[4mGPU0\tGPU1\tNIC0\tCPU Affinity\tNUMA Affinity\x1b[0m\nGPU0\t X \tNV12\tPXB\t0-7\t0\n"
      "GPU1\tNV12\t X \tSYS\t8-15\t1\nNIC0\tPXB\tSYS\t X \nNIC Legend:\n  NIC0: mlx5_4\n");
  EXPECT_THAT(matrix.to_nics, ElementsAre(ElementsAre("PXB"), ElementsAre("SYS")));
  EXPECT_EQ(matrix.nics.at(0).name, "mlx5_4");
  EXPECT_EQ(matrix.gpus.at(1).numa, 1);

  const std::string xml = R"(<system version="1"><cpu numaid="0"><pci busid="b" class="0x060400">
      <pci busid="g" class="0x030200"/><pci busid="n" class="0x020700"><nic><net name="mlx5_0"/></nic></pci></pci>
      <nic><net name="eth0"/></nic></cpu><cpu numaid="1"><pci busid="m" class="0x020700"/></cpu></system>)";
  EXPECT_THAT(read<GpuTopology>(xml).to_nics, ElementsAre(ElementsAre("PIX", "PHB", "SYS")));
  EXPECT_THAT(testing::refusal([&] { return read<GpuTopology>(xml.substr(0, 120)); }),
              HasSubstr(":2: this XML"));
}

TEST(HostReaders, VariablesComeFromScriptsAndCommands) {
  const auto seen = read<NcclVariables>(
      "# NCCL_IB_TC=1\nexport NCCL_IB_TC=\"106\" # NCCL_X=2\nTORCH_NCCL_Y=3\n"
      "mpirun -x NCCL_IB_HCA==mlx5_0,mlx5_1 -x 'NCCL_NET=AWS Libfabric' ./train\n");
  std::vector<std::string> found;
  found.reserve(seen.variables.size());
  for (const NcclVariable& variable : seen.variables) found.push_back(variable.name + " " + variable.value);
  EXPECT_THAT(found, ElementsAre("NCCL_IB_TC 106", "NCCL_IB_HCA =mlx5_0,mlx5_1", "NCCL_NET AWS Libfabric"));
}

TEST(HostReaders, ARowSurvivesAnInfoLineInItsMiddle) {
  const auto log = read<NcclLog>(
      "#  Rank 0 Group 0 Pid 5 on 1a device 0 [0x01] GPU\n"
      "1a:5:6 [0] NCCL INFO NCCL_IB_TC set by environment to 106.\n"
      "1a:5:6 [0] NCCL INFO NET/IB : Using [0]mlx5_0:1/RoCE [1]mlx5_3:1/RoCE [RO]; OOB eth0:10.0.0.1<0>\n"
      "# size count type redop root time algbw busbw #wrong time algbw busbw #wrong\n"
      "  1024 256 float sum -11a:5:6 [0] NCCL INFO Channel 00/0 : 0[0] -> 1[0] [send] via "
      "NET/IB/1(3)/GDRDMA\n"
      "  20.0 0.05 0.07 0 21.0 0.05 0.07 3\n");
  const NcclTest& test = log.tests.at(0);
  ASSERT_EQ(test.rows.size(), 1);
  EXPECT_EQ(test.rows[0].busbw_gbyte_s, 0.07);
  EXPECT_EQ(test.rows[0].wrong, 3);
  EXPECT_THAT(test.hosts.at("1a").hcas, ElementsAre("mlx5_0", "mlx5_3"));
  EXPECT_THAT(test.hosts.at("1a").used, ElementsAre(1));
  EXPECT_EQ(test.hosts.at("1a").direct, 1);
  EXPECT_EQ(log.variables.at(0).value, "106");
}

TEST(HostReaders, EachLayoutOfNcclTestsIsReadByItsHeader) {
  const auto log = read<NcclLog>(
      "# bytes N type op time algbw busbw res time algbw busbw res\n"
      " 4000000 1000000 float sum 0.040 100.00 150.00 2e-07 0.041 99.00 149.00 2e-07\n"
      "# size count type redop root time algbw busbw #wrong i_min i_max i_p99 i_cv time algbw busbw #wrong "
      "i_min "
      "i_max i_p99 i_cv timestamp\n"
      " 3200 100 float none -1 4.0 0.80 0.70 0 1 2 3 4 4.0 0.80 0.70 N/A 1 2 3 4 2026-01-01 10:00:00\n"
      " 6400 200 float none -1 4.0 1.60 1.40 0 1 2 3 4 4.0 1.60 1.40\n",
      1);
  ASSERT_EQ(log.tests.size(), 2);
  // 150 / 100 = 2 (4 - 1) / 4, and 3,200 bytes are 8 times 100 floats.
  EXPECT_EQ(log.tests[0].collective + std::to_string(log.tests[0].rank_count), "all_reduce4");
  EXPECT_EQ(log.tests[0].rows.at(0).wrong, 0);
  EXPECT_EQ(log.tests[1].collective + std::to_string(log.tests[1].rank_count), "alltoall8");
  EXPECT_EQ(log.tests[1].rows.size(), 1);
}

struct HostCorpus : testing::Corpus {};

TEST_F(HostCorpus, LogsOfNcclTests) {
  const auto five = content_of<NcclLog>(file("nccl-tests/h100-10nodes-80ranks.log"));
  std::string names;
  for (const NcclTest& test : five.tests)
    names += test.collective + " " + std::to_string(test.ranks.size()) + " ";
  EXPECT_EQ(names, "all_reduce 80 all_gather 80 reduce_scatter 80 alltoall 80 sendrecv 80 ");
  const auto old = content_of<NcclLog>(file("nccl-tests/superbench-a100-allgather-old.log"));
  EXPECT_EQ(old.tests.at(0).collective, "all_gather");
  for (const char* name : {"deepops-old-layout.txt", "aws-mpirun-tagged.txt", "azure-aks-ib.txt"}) {
    const NcclTest test = content_of<NcclLog>(file("nccl-tests") / name).tests.at(0);
    EXPECT_EQ(test.collective + std::to_string(test.rank_count), "all_reduce16") << name;
  }
}

TEST_F(HostCorpus, FilesOfServers) {
  const auto archive = content_of<Adapters>(file("sysfs/procfs-fixtures.ttar"));
  EXPECT_EQ(archive.adapters.at(1).ports.at(0).counters.at("port_xmit_data"), 26509113295);
  EXPECT_EQ(content_of<InterfaceCounters>(file("ethtool/ice.txt")).counters.at("rx_bytes.nic"), 848255752);
  std::string usable;
  for (const Gid& gid : content_of<GidTable>(file("show-gids/six-devices.txt")).gids) {
    if (gid.ipv4 && gid.roce_version == 2) usable += gid.device + ":" + std::to_string(gid.index) + " ";
  }
  EXPECT_EQ(usable, "mlx5_1:3 mlx5_2:3 mlx5_3:3 ");
  EXPECT_THAT(content_of<GpuTopology>(file("nvidia-smi-topo/8gpu-nv18-2nic.txt")).to_nics.at(6),
              ElementsAre("PHB", "PHB"));
}

}  // namespace
}  // namespace closwright::formats
