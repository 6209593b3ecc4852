package health

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/gcs-waiter/gcs-waiter/internal/raypb"
)

// maxHeartbeatAge is the limit that "ray health-check --component" applies.
const maxHeartbeatAge = 10 * time.Second

func (c *checker) askComponent(ctx context.Context, v *visit, gcs *client) {
	name := c.config.Component
	reply := &raypb.KVGetReply{}
	request := &raypb.KVGetRequest{Key: []byte(name), Namespace: []byte("healthcheck")}
	if failed := gcs.call(ctx, raypb.InternalKVGet, request, reply); failed != nil {
		v.fail("component", explainCall(ctx, v.endpoint, c.token, failed))
		return
	}
	if reply.GetStatus().GetCode() == raypb.StatusNotFound {
		v.fail("component", failf(ComponentUnhealthy, errors.New("no such key in the namespace healthcheck"), "the component %s has never sent a heartbeat", name))
		return
	}
	if failure := c.explainStatus(v, reply.GetStatus()); failure != nil {
		v.fail("component", failure)
		return
	}

	var heartbeat struct {
		Time json.Number `json:"time"`
	}
	jsonErr := json.Unmarshal(reply.GetValue(), &heartbeat)
	sent, timeErr := heartbeat.Time.Float64()
	stored := fmt.Errorf("the GCS holds %s", c.serverText(reply.GetValue()))
	switch age := float64(time.Now().UnixMilli())/1000 - sent; {
	case cmp.Or(jsonErr, timeErr) != nil:
		v.fail("component", failf(ComponentUnhealthy, stored, "the heartbeat of the component %s has no time", name))
	case age >= maxHeartbeatAge.Seconds():
		v.fail("component", failf(ComponentUnhealthy, stored, "the last heartbeat of the component %s is %.0f s old", name, age))
	default:
		v.pass("component", fmt.Sprintf("%s sent a heartbeat %.0f s ago", name, max(age, 0)))
	}
}
