package policy

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/interlock/interlock/internal/pattern/pathset"
)

// merge builds a Policy one layer at a time.
type merge struct {
	*Policy
	// layer is the one being added.
	layer Layer
}

func newMerge() *merge {
	m := &merge{Policy: defaults()}
	for _, name := range []string{
		SetSecret, SetRebuildable, SetOutput, SetLive, SetDisposable, SetSystem, SetGenerated, SetProtected,
	} {
		m.set(name)
	}
	for i := range builtin {
		m.files = append(m.files, &builtin[i])
		for _, named := range builtin[i].Paths {
			set := m.set(named.Name)
			if set.layers[0] == nil {
				set.layers[0] = slices.Clip(named.Patterns) // not even read until it is needed
			} else {
				set.layers[0] = append(set.layers[0], named.Patterns...)
			}
		}
	}
	return m
}

func (m *merge) set(name string) *pathSet {
	for _, s := range m.sets {
		if s.name == name {
			return s
		}
	}
	m.sets = append(m.sets, &pathSet{name: name, layers: make([][]string, 1)})
	return m.sets[len(m.sets)-1]
}

func (m *merge) untrusted() bool { return m.layer.Repository && !m.layer.Trusted }

// may reports whether the layer may make a setting, and notes it if not.
func (m *merge) may(key string, loosens bool) bool {
	if loosens && m.untrusted() {
		m.ignored = append(m.ignored, key)
		return false
	}
	return true
}

func (m *merge) add(f *File, layer Layer) *fault {
	m.layer = layer
	m.layers = append(m.layers, layer)
	f.Pack = ""
	f.addWhatWasMeant(layer.Repository)
	for i := range f.Rules {
		m.index.AddRule(len(m.files), i, f.Rules[i].Command)
	}
	for i := range f.Programs {
		m.index.AddProgram(len(m.files), i, f.Programs[i].Command)
	}
	m.files = append(m.files, f)

	if f.Profile != "" && m.may("profile", m.strict && f.Profile != "strict") {
		m.strict = f.Profile == "strict"
	}
	for i, s := range f.Packs {
		name := strings.ToLower(s.Name)
		if f.Packs[i].Name = name; s.On {
			m.off = slices.DeleteFunc(m.off, func(off string) bool { return off == name })
		} else if m.may("packs."+name, true) {
			m.off = append(m.off, name)
		}
	}
	if len(f.Disable) > 0 && m.may("disable", true) {
		m.off = append(m.off, f.Disable...)
	}
	if len(f.Allow) > 0 && m.may("allow", true) {
		m.allow = append(m.allow, f.Allow...)
	}
	if m.untrusted() {
		m.unvouched = append(m.unvouched, f)
	}
	m.hide = append(m.hide, f.Hide...)
	m.branches = append(m.branches, f.Protect.Branches...)
	for _, named := range append(f.Paths, Named{SetProtected, f.Protect.Paths}) {
		m.addPaths(strings.ToLower(named.Name), named.Patterns)
	}
	m.addSettings(f)
	m.addUndo(f.Undo)
	return m.checkNames(f)
}

// addPaths lets a trusted layer's exceptions take paths out of what came before.
// An untrusted layer's patterns stand apart, and cannot grow a set that frees files.
func (m *merge) addPaths(name string, patterns []string) {
	set := m.set(name)
	switch {
	case len(patterns) == 0:
	case !m.untrusted():
		set.layers[0] = slices.Concat(set.layers[0], patterns)
	case m.may("paths."+name, m.frees(name)):
		set.layers = append(set.layers, patterns)
	}
}

// frees reports whether being in a set can make a verdict milder.
func (m *merge) frees(set string) bool {
	for _, f := range m.files[:len(m.files)-1] {
		for i := range f.Rules {
			if slices.Contains(f.Rules[i].NotIn, set) {
				return true
			}
		}
	}
	// A receipt does not bind a live file's content.
	return slices.Contains([]string{SetRebuildable, SetOutput, SetDisposable, SetGenerated, SetLive}, set)
}

// limit sets a bound that is looser when larger; zero leaves it as it is.
func limit[T ~int | ~int64](m *merge, key string, current *T, value T) {
	if value != 0 && m.may(key, value > *current) {
		*current = value
	}
}

func (m *merge) addSettings(f *File) {
	limit(m, "change.confirm_files", &m.Change.ConfirmFiles, f.Change.ConfirmFiles)
	limit(m, "change.large_files", &m.Change.LargeFiles, f.Change.LargeFiles)
	limit(m, "change.block_files", &m.Change.BlockFiles, f.Change.BlockFiles)
	limit(m, "change.confirm_lines", &m.Change.ConfirmLines, f.Change.ConfirmLines)
	limit(m, "change.block_lines", &m.Change.BlockLines, f.Change.BlockLines)
	limit(m, "change.momentum_lines", &m.Change.MomentumLines, f.Change.MomentumLines)
	limit(m, "receipts.lifetime", &m.Receipts.Lifetime, f.Receipts.Lifetime)
	limit(m, "receipts.approved_lifetime", &m.Receipts.ApprovedLifetime, f.Receipts.ApprovedLifetime)
	m.addScratch(f.Scratch)
	if keep := f.Ledger.KeepDetails; keep != 0 && m.layer.Repository {
		m.ignored = append(m.ignored, "ledger.keep_details")
	} else if keep != 0 {
		m.Ledger.KeepDetails = keep
	}

	c := f.Confirm
	if c.By != "" && m.may("confirm.by", c.By != m.Confirm.By && c.By == "caller") {
		m.Confirm.By = c.By
	}
	if c.Hooks != "" && m.may("confirm.hooks", c.Hooks != m.Confirm.Hooks && c.Hooks == "prompt") {
		m.Confirm.Hooks = c.Hooks
	}
	if c.Kept != "" && m.may("confirm.kept", c.Kept != m.Confirm.Kept && c.Kept == "allow") {
		m.Confirm.Kept = c.Kept
	}
	if c.HTTPElicitation && m.may("confirm.http_elicitation", !m.Confirm.HTTPElicitation) {
		m.Confirm.HTTPElicitation = true
	}
	if len(c.Notify) > 0 && m.layer.Repository {
		m.ignored = append(m.ignored, "confirm.notify")
	} else if len(c.Notify) > 0 {
		m.Confirm.Notify = c.Notify
	}
}

func (m *merge) addScratch(s Scratch) {
	bound := func(key string, current **int, value *int) {
		if value != nil && m.may(key, *current != nil && *value > **current) {
			*current = value
		}
	}
	bound("scratch.max_lines", &m.Scratch.MaxLines, s.MaxLines)
	bound("scratch.max_files", &m.Scratch.MaxFiles, s.MaxFiles)
	bound("scratch.max_bytes", &m.Scratch.MaxBytes, s.MaxBytes)
	if n := s.MaxFiles; n != nil && (*n < m.scratchFiles || !m.untrusted()) {
		m.scratchFiles = *n
	}
	if n := s.MaxBytes; n != nil && (*n < m.scratchBytes || !m.untrusted()) {
		m.scratchBytes = *n
	}
}

// engineRules are applied by the assessment itself, from thresholds. An allow
// entry can name them.
var engineRules = []string{"change.size", "change.extreme", "change.unmeasured"}

// checkNames finds references to packs, rules and sets that do not exist.
func (m *merge) checkNames(f *File) *fault {
	var packs, sets []string
	ids := slices.Clone(engineRules)
	for n, other := range m.files {
		// Two projects of one session know nothing of each other's ids.
		if layer := n - (len(m.files) - len(m.layers)); layer >= 0 && m.layers[layer].Repository && other != f {
			continue
		}
		if other.Pack != "" {
			packs = append(packs, other.Pack)
		}
		for i := range other.Rules {
			id := other.Rules[i].ID
			if other == f && slices.Contains(ids, id) {
				return faultf(id, "there is already a rule %s; choose another id", id)
			}
			ids = append(ids, id)
		}
	}
	for _, s := range m.sets {
		sets = append(sets, s.name)
	}
	found := among("rule", f.Disable, ids[len(engineRules):])
	for _, s := range f.Packs {
		found = cmp.Or(found, among("pack", []string{s.Name}, packs))
	}
	for _, a := range f.Allow {
		found = cmp.Or(found, among("rule", a.Rules, ids))
	}
	for i := range f.Rules {
		found = cmp.Or(found, among("set of paths", slices.Concat(f.Rules[i].In, f.Rules[i].NotIn), sets))
	}
	return cmp.Or(found, m.checkSetsUsed(f))
}

// checkSetsUsed refuses a new set that no rule reads, which is a misspelt name.
func (m *merge) checkSetsUsed(f *File) *fault {
	var used []string
	for _, s := range newMerge().sets {
		used = append(used, s.name)
	}
	for _, other := range m.files {
		for i := range other.Rules {
			used = append(append(used, other.Rules[i].In...), other.Rules[i].NotIn...)
		}
	}
	for _, named := range f.Paths {
		if found := among("set of paths", []string{strings.ToLower(named.Name)}, used); found != nil {
			return found
		}
	}
	return nil
}

func (m *merge) finish() *Policy {
	p := m.Policy
	p.index.Sort()
	p.byEffect = sync.OnceValue(func() map[Effect][]*Rule {
		return p.groupByEffect(slices.Concat(builtinIndex.OnEffects, p.index.OnEffects))
	})
	for _, s := range p.sets {
		s.compiled = sync.OnceValue(func() (sets []*pathset.Set) {
			for _, patterns := range s.layers {
				sets = append(sets, pathset.New(patterns))
			}
			return sets
		})
	}
	p.digest = digest(p.layers)
	return p
}
