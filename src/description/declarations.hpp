#pragma once

#include "description/description.hpp"
#include "description/model.hpp"
#include "description/record.hpp"

/// The keys of each part of a description. Each is declared in the source file of that name.
namespace closwright::description {

Type<ServerGroup> server_group_type();
Type<Gpu> gpu_type();
Type<Model> model_type();
Type<Precision> precision_type();
Type<Fabric> fabric_type();
Type<Switch> switch_type();
Type<std::shared_ptr<const Topology>> topology_type();
Type<Pfc> pfc_type();
Type<Ecn> ecn_type();
Type<CongestionControl> congestion_control_type();
Type<Job> job_type();
Type<Collective> collective_type();
Type<Training> training_type();
Type<Trace> trace_type();
Type<Inference> inference_type();
Type<Checkpoint> checkpoint_type();
Type<Nccl> nccl_type();
Type<CollectiveOp> collective_op_type();
Type<Fault> fault_type();

/// Each adds keys to the top level of a description, and the rules that go with them.
void declare_sites(Record<Description>& record);
void declare_racks(Record<Description>& record);
void declare_parts(Record<Description>& record);
void declare_money(Record<Description>& record);
void declare_availability(Record<Description>& record);
void declare_growth(Record<Description>& record);
void declare_variants(Record<Description>& record);
void declare_search(Record<Description>& record);
void declare_goodput(Record<Description>& record);
void declare_bridges(Record<Description>& record);
void declare_migration(Record<Description>& record);
void declare_configuration(Record<Description>& record);
void declare_tenancy(Record<Description>& record);
void declare_acceptance(Record<Description>& record);

/// Adds the keys that only some transports have, and gives every key the default of its transport.
void declare_transports(Record<Fabric>& record);

bool is_ddc(const Topology& topology);

/// Whether NICs can be shared evenly among GPUs, or GPUs among NICs.
constexpr bool divide_evenly(int gpus, int nics) { return gpus % nics == 0 || nics % gpus == 0; }

}  // namespace closwright::description
