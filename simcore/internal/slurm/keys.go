package slurm

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/gridsweep/gridsweep/simcore/internal/param"
)

// modelledKeys are the keys about the whole cluster that the model reads.
const modelledKeys = `
	AccountingStorageEnforce ClusterName FairShareDampeningFactor PriorityCalcPeriod PriorityDecayHalfLife PriorityFavorSmall
	PriorityFlags PriorityMaxAge PriorityType PriorityWeightAge PriorityWeightAssoc PriorityWeightFairshare PriorityWeightJobSize
	PriorityWeightPartition PriorityWeightQOS PriorityWeightTRES SchedulerParameters SchedulerType SelectType SelectTypeParameters`

// keysOf has the keys that Slurm accepts up to version 26.05, obsolete ones included, for each kind of line.
// A line about the whole cluster is of the kind "".
var keysOf = map[string]keySet{
	"": newKeySet(modelledKeys + `
		AccountingStorageBackupHost AccountingStorageExternalHost AccountingStorageHost AccountingStorageLoc AccountingStorageParameters
		AccountingStoragePass AccountingStoragePort AccountingStorageTRES AccountingStorageType AccountingStorageUser
		AccountingStoreFlags AccountingStoreJobComment AcctGatherEnergyType AcctGatherFilesystemType AcctGatherInfinibandType
		AcctGatherInterconnectType AcctGatherNodeFreq AcctGatherProfileType AllowSpecResourcesUsage AuthAltParameters AuthAltTypes
		AuthInfo AuthType BackupAddr BackupController BatchStartTimeout BcastExclude BcastParameters BurstBufferParameters
		BurstBufferType CacheGroups CertgenParameters CertgenType CertmgrParameters CertmgrType CheckpointType ChosLoc
		CliFilterParameters CliFilterPlugins CommunicationParameters CompleteWait ControlAddr ControlMachine CoreSpecPlugin CpuFreqDef
		CpuFreqGovernors CredType CryptoType DataParserParameters DebugFlags DefaultStorageHost DefaultStorageLoc DefaultStoragePass
		DefaultStoragePort DefaultStorageType DefaultStorageUser DefCpuPerGPU DefMemPerCPU DefMemPerGPU DefMemPerNode DefRuntimePlugin
		DependencyParameters DisableRootJobs EioTimeout EnforcePartLimits Epilog EpilogMsgTime EpilogSlurmctld EpilogTimeout
		ExtSensorsFreq ExtSensorsType FastSchedule FederationParameters FirstJobId GetEnvTimeout GpuFreqDef GresTypes GroupUpdateForce
		GroupUpdateTime HashPlugin HealthCheckInterval HealthCheckNodeState HealthCheckProgram HealthCheckTimeout HttpParserType
		InactiveLimit InteractiveStepOptions JobAcctGatherFrequency JobAcctGatherParams JobAcctGatherType JobCheckpointDir JobCompHost
		JobCompLoc JobCompParams JobCompPass JobCompPassScript JobCompPort JobCompType JobCompUser JobContainerType
		JobCredentialPrivateKey JobCredentialPublicCertificate JobFileAppend JobRequeue JobSubmitPlugins KeepAliveTime KillOnBadExit
		KillWait LaunchParameters LaunchType Layouts LicenseParameters Licenses LogTimeFormat MailDomain MailProg MaxArraySize
		MaxBatchRequeue MaxDBDMsgs MaxJobCount MaxJobId MaxMemPerCPU MaxMemPerNode MaxNodeCount MaxStepCount MaxTasksPerNode
		MCSParameters MCSPlugin MemLimitEnforce MessageTimeout MetricsAuthUsers MetricsParameters MetricsType MinJobAge MpiDefault
		MpiParams MsgAggregationParams NamespaceType NodeFeaturesPlugins OverTimeLimit PluginDir PlugStackConfig PowerParameters
		PowerPlugin PreemptExemptTime PreemptMode PreemptParameters PreemptType PrEpParameters PrEpPlugins PriorityParameters
		PrioritySiteFactorParameters PrioritySiteFactorPlugin PriorityUsageResetPeriod PrivateData ProctrackType Prolog
		PrologEpilogTimeout PrologFlags PrologSlurmctld PrologTimeout PropagatePrioProcess PropagateResourceLimits
		PropagateResourceLimitsExcept RebootProgram ReconfigFlags RequeueExit RequeueExitHold ResumeFailProgram ResumeProgram ResumeRate
		ResumeTimeout ResvEpilog ResvOverRun ResvProlog ReturnToService RoutePlugin SallocDefaultCommand SbcastParameters SchedulerAuth
		SchedulerPort SchedulerRootFilter SchedulerTimeSlice ScronParameters SerializerParameters SerializerPlugins SlurmctldAddr
		SlurmctldDebug SlurmctldHost SlurmctldHttpAuthParameters SlurmctldLogFile SlurmctldParameters SlurmctldPidFile
		SlurmctldPlugstack SlurmctldPort SlurmctldPrimaryOffProg SlurmctldPrimaryOnProg SlurmctldSyslogDebug SlurmctldTimeout
		SlurmdDebug SlurmdHttpAuthParameters SlurmdLogFile SlurmdParameters SlurmdPidFile SlurmdPlugstack SlurmdPort SlurmdSpoolDir
		SlurmdSyslogDebug SlurmdTimeout SlurmdUser SlurmrestdHttpAuthParameters SlurmrestdParameters SlurmSchedLogFile
		SlurmSchedLogLevel SlurmstepdParameters SlurmUser SrunEpilog SrunPortRange SrunProlog StateSaveLocation SuspendExcNodes
		SuspendExcParts SuspendExcStates SuspendProgram SuspendRate SuspendTime SuspendTimeout SwitchParameters SwitchType TaskEpilog
		TaskPlugin TaskPluginParam TaskProlog TCPTimeout TLSParameters TLSType TmpFS TopologyParam TopologyPlugin TrackWCKey TreeWidth
		UnkillableStepProgram UnkillableStepTimeout UrlParserType UsePAM VSizeFactor WaitTime X11Parameters`),
	"nodename": newKeySet(`
		BcastAddr Boards CoreSpecCount CoresPerSocket CpuBind CPUs CPUSpecList Feature Features Gres GresConf MemSpecLimit NodeAddr
		NodeHostname NodeName Parameters Port Procs RealMemory Reason RestrictedCoresPerGPU Sockets SocketsPerBoard State SuspendTime
		ThreadsPerCore TmpDisk Topology TRESWeights Weight`),
	"partitionname": newKeySet(`
		AllocNodes AllowAccounts AllowGroups AllowQos Alternate CpuBind Default DefaultTime DefCpuPerGPU DefMemPerCPU DefMemPerGPU
		DefMemPerNode DenyAccounts DenyQos DisableRootJobs Exclusive ExclusiveTopo ExclusiveUser GraceTime Hidden LLN MaxCPUsPerNode
		MaxCPUsPerSocket MaxMemPerCPU MaxMemPerNode MaxNodes MaxTime MinNodes Nodes OverSubscribe OverTimeLimit PartitionName
		PowerDownOnIdle PreemptMode Priority PriorityJobFactor PriorityTier QOS ReqResv ResumeTimeout RootOnly SelectTypeParameters
		Shared State SuspendTime SuspendTimeout Topology TRESBillingWeights`),
	"nodeset":      newKeySet("NodeSet Feature Nodes"),
	"downnodes":    newKeySet("DownNodes Reason State"),
	"frontendname": newKeySet("FrontendName AllowGroups AllowUsers DenyGroups DenyUsers FrontendAddr Port Reason State"),
	"poweraction":  newKeySet("PowerAction Location Program"),
}

// A keySet has keys as Slurm's manual spells them, by their lower case.
type keySet map[string]string

func newKeySet(keys string) keySet {
	set := keySet{}
	for key := range strings.FieldsSeq(keys) {
		set[strings.ToLower(key)] = key
	}
	return set
}

// checkKey refuses a key that Slurm does not have in that kind of line, and an item of its value that is a slip for a modelled one.
func checkKey(kind string, v value) error {
	key := strings.ToLower(v.key)
	if keysOf[kind][key] == "" {
		known := slices.Collect(maps.Values(keysOf[kind]))
		if kind == "" {
			known = append(known, "NodeName", "PartitionName")
		}
		nearest := param.Nearest(v.key, slices.Sorted(slices.Values(known)))
		return fmt.Errorf("%s: Slurm 26.05 has no key %.60s in such a line; did you mean %s?", v.place, v.key, nearest)
	}
	if key != "schedulerparameters" && key != "priorityflags" {
		return nil
	}
	// Slurm has many more items than the model. Those get a warning, and none of them is so like a modelled one.
	const slip = 2
	modelled := strings.Fields(knownItems[key])
	for _, item := range slices.Sorted(maps.Keys(v.items())) {
		nearest := param.Nearest(item, modelled)
		if nearest != item && levenshtein.ComputeDistance(item, nearest) <= slip {
			return fmt.Errorf("%s: %s has no item %s; did you mean %s?", v.place, v.key, item, nearest)
		}
	}
	return nil
}

// checkActs refuses a what-if on a key about the whole cluster that the model neither reads nor warns of.
func checkActs(v value) error {
	key := strings.ToLower(v.key)
	if _, isWarnedOf := unmodelledSettings[key]; isWarnedOf || newKeySet(modelledKeys)[key] != "" {
		return nil
	}
	return fmt.Errorf("%s: %s would have no effect, since the model has no such setting", v.place, v.key)
}
