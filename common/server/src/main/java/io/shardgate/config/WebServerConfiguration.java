package io.shardgate.config;

import io.shardgate.http.ErrorResponseAdvice;
import io.shardgate.http.server.BodylessHttp2Upgrade;
import io.shardgate.http.server.ConcurrencyLimitFilter;
import io.shardgate.http.server.MalformedRequestValve;
import io.shardgate.http.server.ThreadQuotas;
import io.shardgate.http.server.UnreadBodyValve;
import org.apache.coyote.ContinueResponseTiming;
import org.apache.coyote.ProtocolHandler;
import org.apache.coyote.http11.AbstractHttp11Protocol;
import org.apache.tomcat.util.buf.EncodedSolidusHandling;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.tomcat.TomcatProtocolHandlerCustomizer;
import org.springframework.boot.tomcat.autoconfigure.TomcatServerProperties;
import org.springframework.boot.tomcat.servlet.TomcatServletWebServerFactory;
import org.springframework.boot.web.server.Http2;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.Ordered;
import org.springframework.web.servlet.HandlerExceptionResolver;
import tools.jackson.databind.json.JsonMapper;

/** Where Tomcat's own behaviour does not suit large uploads and users' names. */
@Configuration(proxyBeanMethods = false)
class WebServerConfiguration {
    @Bean
    ThreadQuotas threadShares(TomcatServerProperties tomcat) {
        return new ThreadQuotas(tomcat.getThreads().getMax());
    }

    /** It comes before the guard, where a request may wait for its password to be checked. */
    @Bean
    FilterRegistrationBean<ConcurrencyLimitFilter> concurrencyLimit(
            ThreadQuotas quotas, @Qualifier("handlerExceptionResolver") HandlerExceptionResolver failures) {
        FilterRegistrationBean<ConcurrencyLimitFilter> registration =
                new FilterRegistrationBean<>(new ConcurrencyLimitFilter(quotas, failures));
        registration.setOrder(Ordered.HIGHEST_PRECEDENCE);
        return registration;
    }

    @Bean
    WebServerFactoryCustomizer<TomcatServletWebServerFactory> unreadBodies(
            ThreadQuotas quotas, TomcatServerProperties tomcat) {
        return factory -> factory.addEngineValves(new UnreadBodyValve(
                quotas.unreadBodies(), tomcat.getMaxSwallowSize().toBytes()));
    }

    /**
     * Sends "100 Continue" only when a handler begins to read the body. A client that has been told to continue then has
     * a request under way, which a graceful shutdown waits for.
     */
    @Bean
    TomcatProtocolHandlerCustomizer<AbstractHttp11Protocol<?>> continueOnRead() {
        return protocol -> protocol.setContinueResponseTiming(ContinueResponseTiming.ON_REQUEST_BODY_READ.toString());
    }

    /** The valve that is added last reports first, so Spring Boot's own finds nothing left to report. */
    @Bean
    WebServerFactoryCustomizer<TomcatServletWebServerFactory> malformedRequests(
            ErrorResponseAdvice errors, JsonMapper json) {
        return factory -> factory.addContextCustomizers(
                context -> context.getParent().getPipeline().addValve(new MalformedRequestValve(errors, json)));
    }

    /**
     * A table's name may hold a slash or a backslash. Both stay encoded until the path has been cut into its segments,
     * so neither can change which route or rule a request meets.
     */
    @Bean
    WebServerFactoryCustomizer<TomcatServletWebServerFactory> slashesInNames() {
        return factory -> factory.addConnectorCustomizers(connector -> {
            connector.setEncodedSolidusHandling(EncodedSolidusHandling.PASS_THROUGH.getValue());
            connector.setEncodedReverseSolidusHandling(EncodedSolidusHandling.PASS_THROUGH.getValue());
        });
    }

    /** Takes the place of the protocol that Spring Boot would add, early enough to be given the same properties. */
    @Bean
    WebServerFactoryCustomizer<TomcatServletWebServerFactory> http2() {
        return factory -> {
            Http2 http2 = factory.getHttp2();
            if (http2 != null && http2.isEnabled()) {
                factory.setHttp2(new Http2());
                TomcatProtocolHandlerCustomizer<ProtocolHandler> upgrade =
                        handler -> handler.addUpgradeProtocol(new BodylessHttp2Upgrade());
                factory.addProtocolHandlerCustomizers(upgrade);
            }
        };
    }
}
